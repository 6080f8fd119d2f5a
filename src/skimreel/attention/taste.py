"""Learn what a user adds to the default scorer, from summaries that they corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.stats import t as student

from skimreel.attention.examples import Example, Features, Losses, Shots, stretches
from skimreel.attention.metric import average_precision
from skimreel.attention.model import text_vector
from skimreel.attention.network import Network
from skimreel.attention.settings import Settings
from skimreel.attention.training import logits_of, new_network, train
from skimreel.base.arrays import Flags, Indexes
from skimreel.base.progress import Listener, Progress
from skimreel.encoders.concepts import bank
from skimreel.summary.worth import Worth

FOLDS = 3
SURE = 0.9  # how sure a gain on held-back summaries must be


@dataclass(frozen=True)
class Corrected:
    """One summary, over the shots of its footage."""

    videos: frozenset[int]
    features: Features
    queries: list[str]
    worth: Worth  # by the default scorer
    kept: Flags
    dropped: Flags

    def examples(self, segments: str) -> list[Example]:
        query, prior = text_vector(self.queries), self.worth.logits()
        return [
            Example(Shots.of(self.features[part], segments), query, kept, self.dropped[part] * 1.0, prior[part])
            for part in stretches(len(self.features))
            if (kept := self.kept[part]).any() or self.dropped[part].any()
        ]


@dataclass(frozen=True)
class Check:
    """Mean average precision for the kept shots, of summaries that were held back from training."""

    summaries: int
    default: float
    trained: float
    better: bool


def learn(
    summaries: Sequence[Corrected], settings: Settings, listener: Listener
) -> tuple[Network, Check | None, Losses]:
    """Each summary is held back once. The network then learns from all, unless that was no better than the default."""
    examples = [each.examples(settings.segments) for each in summaries]
    usual = np.concatenate([each.features for each in summaries]) if summaries else bank()
    groups = groups_of(summaries)
    folds = groups % FOLDS
    rounds = len(set(folds)) + 1

    def trained(held: int) -> tuple[Network, Losses]:
        def tell(epoch: int) -> None:
            listener(Progress("Training", held * settings.epochs + epoch, rounds * settings.epochs, "epochs"))

        network = new_network(settings, usual, bank(), silent=True)
        seen, unseen = (
            [each for own, fold in zip(examples, folds, strict=True) if (fold == held) == side for each in own]
            for side in (False, True)
        )
        return network, train(network, settings, seen, unseen, None, tell)

    blank = new_network(replace(settings, width=8), usual, bank(), silent=True)
    if rounds < 3:
        return blank, None, Losses()
    pairs, curves = np.zeros((len(summaries), 2)), []
    for held in range(rounds - 1):
        network, losses = trained(held)
        curves.append(losses)
        for number in np.flatnonzero(folds == held).tolist():
            pairs[number] = precisions(network, summaries[number], settings.segments)
    # Summaries of the same footage are one piece of evidence.
    gains = np.bincount(groups, pairs[:, 1] - pairs[:, 0]) / np.bincount(groups)
    better = gains.mean() > student.ppf(SURE, len(gains) - 1) * gains.std(ddof=1) / len(gains) ** 0.5
    check = Check(len(pairs), float(pairs[:, 0].mean()), float(pairs[:, 1].mean()), bool(better))
    losses = Losses(*np.mean([(each.training, each.validation) for each in curves], axis=0).tolist())
    return trained(rounds - 1)[0] if better else blank, check, losses


def precisions(network: Network, summary: Corrected, segments: str) -> list[float]:
    """The default scorer's average precision, and that with the network."""
    parts = (Shots.of(summary.features[part], segments) for part in stretches(len(summary.features)))
    liking = np.concatenate([logits_of(network, shots, text_vector(summary.queries)) for shots in parts])
    return [average_precision(summary.worth.ranking(each), summary.kept) for each in (0 * liking, liking)]


def groups_of(summaries: Sequence[Corrected]) -> Indexes:
    """Summaries that share footage are held back together, since a taste must carry over to other videos."""
    sharing = np.array([[bool(a.videos & b.videos) for a in summaries] for b in summaries], int)
    return np.asarray(connected_components(sharing.reshape(len(summaries), len(summaries)))[1], np.intp)
