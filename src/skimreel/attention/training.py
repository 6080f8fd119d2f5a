"""Train the network, and score with it in PyTorch. A run that was stopped goes on from its last epoch."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from skimreel.attention.examples import Example, Features, Losses, Shots
from skimreel.attention.network import Network
from skimreel.attention.settings import Settings
from skimreel.base.arrays import Floats, Indexes
from skimreel.base.errors import SkimreelError
from skimreel.export.target import writing

CHUNK = 16  # shots whose global attention is computed at once
CHECKED = 12  # validation examples whose loss is followed


def fast_numbers() -> AbstractContextManager[object]:
    """bfloat16 is three times as fast on processors that have it, and far slower on others."""
    able = torch.cpu.get_capabilities()
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(able.get("avx512_bf16") or able.get("amx_bf16")))


def new_network(settings: Settings, usual_features: Features, usual_queries: Features, silent: bool = False) -> Network:
    """A `silent` one starts by giving 0 for every shot, and so adds nothing to a prior."""
    network = Network(settings, torch.tensor(usual_features), torch.tensor(usual_queries))
    if silent:
        torch.nn.init.zeros_(network.output.weight)
    return network


def loss_of(network: Network, example: Example, chosen: Indexes) -> Tensor:
    shots = example.shots
    inputs = shots.features, example.query, shots.members, chosen, shots.neighbours[chosen]
    with fast_numbers():
        logits = network(*map(torch.from_numpy, inputs)).float()
    if example.prior is not None:
        logits = logits + torch.from_numpy(example.prior[chosen]).float()
    return binary_cross_entropy_with_logits(logits, torch.from_numpy(example.kept[chosen]).float())


def train(
    network: Network,
    settings: Settings,
    examples: Sequence[Example],
    validation: Sequence[Example],
    checkpoint: Path | None,
    on_epoch: Callable[[int], None],
) -> Losses:
    """A step takes one example: a sample of its shots, against all its segments."""
    optimizer = torch.optim.Adam(network.parameters(), settings.rate, weight_decay=settings.decay, fused=True)
    losses = resume(checkpoint, network, optimizer) if checkpoint else Losses()
    chance = np.random.default_rng(settings.seed)
    checks = [(each, each.sample(settings.sampled, chance)) for each in validation[:: len(validation) // CHECKED or 1]]
    for epoch in range(len(losses.training), settings.epochs):
        on_epoch(epoch)
        chance, total = np.random.default_rng([settings.seed, epoch]), 0.0
        for example in (examples[number] for number in chance.permutation(len(examples))):
            optimizer.zero_grad()
            loss = loss_of(network, example, example.sample(settings.sampled, chance))
            torch.autograd.backward(loss)
            optimizer.step()
            total += loss.item()
        if not np.isfinite(total):
            raise SkimreelError("Training diverged: the loss is no longer a number.")
        losses.training.append(total / len(examples))
        if checks:
            with torch.no_grad():
                losses.validation.append(float(np.mean([loss_of(network, *check).item() for check in checks])))
        if checkpoint:
            keep(checkpoint, network, optimizer, losses)
    on_epoch(settings.epochs)
    return losses


def logits_of(network: Network, shots: Shots, query: NDArray[np.float32]) -> Floats:
    with torch.no_grad(), fast_numbers():
        prepared = network.prepare(*map(torch.from_numpy, (shots.features, query, shots.members)))
        chunks = ((torch.from_numpy(each), torch.from_numpy(shots.neighbours[each])) for each in shots.chunks(CHUNK))
        return np.asarray(torch.cat([network.score(*prepared, *chunk) for chunk in chunks]).double())


def keep(path: Path, network: Network, optimizer: torch.optim.Optimizer, losses: Losses) -> None:
    tensors = {f"network/{name}": value.clone() for name, value in network.state_dict().items()}
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in state.items()}
    with writing(path, (), True, [path.suffix]) as scratch:
        scratch.write_bytes(save(tensors, {"losses": json.dumps(vars(losses))}))


def resume(path: Path, network: Network, optimizer: torch.optim.Optimizer) -> Losses:
    parts: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            losses = Losses(**json.loads(file.metadata()["losses"]))
            for key in file.keys():  # noqa: SIM118 (it is no dict)
                part, _, name = key.partition("/")
                parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
    except (OSError, SafetensorError):
        return Losses()
    network.load_state_dict(parts.pop("network"))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(n): state for n, state in parts.items()}})
    return losses
