"""Each module against a plain loop over the paper's equations, and training and export against the modules."""

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from skimreel.attention import training  # noqa: E402
from skimreel.attention.examples import Example, Shots  # noqa: E402
from skimreel.attention.exporting import as_onnx  # noqa: E402
from skimreel.attention.model import Card, Model  # noqa: E402
from skimreel.attention.settings import Settings  # noqa: E402

CHANCE = np.random.default_rng(0)
FEATURES, QUERY = CHANCE.normal(size=(21, 10)).astype(np.float32), CHANCE.normal(size=4).astype(np.float32)
SHOTS = Shots.of(FEATURES, "fixed")
SEGMENTS = [range(8), range(8, 16), range(16, 21)]  # the last is short


def made(**changes):
    network = training.new_network(Settings(width=6, **changes), FEATURES, np.eye(4, dtype=np.float32))
    torch.manual_seed(0)
    for name, weights in network.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weights)
    return network.requires_grad_(False)


def linear(layer, x):
    return layer.weight.numpy() @ x + (0 if layer.bias is None else layer.bias.numpy())


def attended(affinity, pairs, values):
    exps = [np.exp(linear(affinity.z, np.tanh(linear(affinity.w1, a) + linear(affinity.w2, b)))) for a, b in pairs]
    return sum(each / sum(exps) * value for each, value in zip(exps, values, strict=True))


def by_the_equations(net):
    v = [linear(net.visual.layer, (row - FEATURES.mean(0)) / FEATURES.var(0).mean() ** 0.5) for row in FEATURES]
    f = linear(net.textual.layer, (QUERY - 0.25) / np.eye(4).std())
    near = [attended(net.local, [(v[i], v[j]) for j in own], [v[j] for j in own]) for own in SEGMENTS for i in own]
    stands = [attended(net.relevant, [(v[i], f) for i in own], [v[i] for i in own]) for own in SEGMENTS]
    far = [attended(net.across, [(own, each) for each in stands], stands) for own in v]
    logits = []
    for parts in zip(v, near, far, strict=True):
        c = linear(net.join, np.concatenate(parts))
        x = np.concatenate([c + f, c * f, c, f])
        for layer in net.hidden[::2]:
            x = np.maximum(linear(layer, x), 0)
        logits.append(linear(net.output, x)[0])
    return [np.array(each) for each in (near, stands, far, logits)]


def logits(network, shots=SHOTS, query=QUERY):
    inputs = shots.features, query, shots.members, np.arange(len(shots)), shots.neighbours
    return network(*map(torch.from_numpy, inputs)).detach().numpy()


@pytest.mark.parametrize("changes", [{}, {"shared": True, "head_layers": 3}])
def test_each_module_follows_its_equations(changes):
    network = made(**changes)
    near, stands, far, expected = by_the_equations(network)
    visual, _, representatives = network.prepare(*map(torch.from_numpy, (FEATURES, QUERY, SHOTS.members)))
    assert np.allclose(network.local_attention(visual, visual, torch.from_numpy(SHOTS.neighbours)), near, atol=1e-5)
    assert np.allclose(representatives, stands, atol=1e-5)
    assert np.allclose(network.global_attention(visual, representatives), far, atol=1e-5)
    assert np.allclose(logits(network), expected, atol=1e-4)
    assert np.allclose(training.logits_of(network, SHOTS, QUERY), expected, atol=0.05 * np.abs(expected).max())
    assert (network.across is network.relevant) == bool(changes)


def test_a_module_that_is_off_carries_nothing():
    def moved_by(shot, network):
        return np.flatnonzero(
            logits(network, Shots.of(FEATURES + np.eye(21, dtype="f4")[shot, :, None], "fixed")) != logits(network)
        )

    assert moved_by(9, made()).tolist() == list(range(21))
    assert moved_by(9, made(without=("global",))).tolist() == list(range(8, 16))
    assert moved_by(9, made(without=("global", "local"))).tolist() == [9]
    deaf = made(without=("query", "fusion"))
    assert np.array_equal(logits(deaf), logits(deaf, query=-QUERY))


def test_the_exported_model_scores_any_length_the_same(tmp_path):
    network = made(head_layers=3)
    (path := tmp_path / "a.onnx").write_bytes(as_onnx(network, Card("some", list("abcd"), "kts", False, 0.6, 1)))
    model = Model(path)
    assert (model.card.threshold, model.card.features) == (0.6, "some")
    assert b".py" not in path.read_bytes()
    for count in (1, 2, 9, 100):
        features = CHANCE.normal(size=(count, 10)).astype(np.float32)
        assert np.allclose(model.logits(features, QUERY), logits(network, Shots.of(features, "kts")), atol=1e-3)


def test_training_learns_and_a_stopped_run_ends_the_same(tmp_path):
    settings, kept = Settings(width=6, epochs=6, rate=0.01), FEATURES[:, 0] > 0.5
    examples = [Example(SHOTS, QUERY, kept, np.zeros(21))] * 5

    def trained(checkpoint, stop=None):
        epochs, network = [], training.new_network(settings, FEATURES, np.eye(4, dtype=np.float32))

        def note(epoch):
            if epoch == stop:
                raise KeyboardInterrupt
            epochs.append(epoch)

        return training.train(network, settings, examples, examples, checkpoint, note), logits(network), epochs

    losses, whole, _ = trained(None)
    assert losses.validation[-1] < losses.validation[0] / 2
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "a.safetensors", stop=4)
    again, resumed, epochs = trained(tmp_path / "a.safetensors")
    assert (again, epochs) == (losses, [4, 5, 6])
    assert np.array_equal(resumed, whole)
