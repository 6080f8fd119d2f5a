"""A trained network as an ONNX file."""

import json
import logging
import warnings
from dataclasses import asdict

import onnx
import torch
from torch import Tensor

from skimreel.attention.model import CARD, CHUNK_OF, LOGITS, PREPARED, WHOLE, Card
from skimreel.attention.network import Network


class Exported(torch.nn.Module):
    """It also gives what `prepare` made, so that a reader can cut the graph there."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, features: Tensor, query: Tensor, members: Tensor, shots: Tensor, neighbours: Tensor
    ) -> tuple[Tensor, ...]:
        prepared = self.network.prepare(features, query, members)
        return self.network.score(*prepared, shots, neighbours), *prepared


def as_onnx(network: Network, card: Card) -> bytes:
    # Sizes that differ from each other and from 1, which the exporter would take as fixed.
    features, query = torch.zeros(15, len(network.visual.mean)), torch.zeros(len(network.textual.mean))
    members, shots = torch.arange(15).reshape(3, 5), torch.arange(7)
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns that torchvision is missing
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Exported(network).eval(),
            (features, query, members, shots, members[shots // 5]),
            input_names=WHOLE + CHUNK_OF,
            output_names=[LOGITS, *PREPARED],
            dynamic_shapes=({0: free}, None, {0: free, 1: free}, {0: free}, {0: free, 1: free}),
            opset_version=20,
            verbose=False,
        )
    assert program
    model = program.model_proto
    # The exporter notes where each step's source lies, which would pass the user's paths on with the model.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]
    onnx.helper.set_model_props(model, {CARD: json.dumps(asdict(card))})
    return bytes(model.SerializeToString())
