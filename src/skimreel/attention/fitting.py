"""Train on some of the benchmark's videos, and set the threshold and strength on another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from skimreel.attention.examples import Example, Features, Losses, Shots
from skimreel.attention.material import Material
from skimreel.attention.metric import semantic_score
from skimreel.attention.model import Card, concept_vector, scores_of, text_vector
from skimreel.attention.network import Network
from skimreel.attention.qfvs import Annotated, Query, spelt
from skimreel.attention.settings import Settings
from skimreel.attention.training import logits_of, new_network, train
from skimreel.base.arrays import Floats, Indexes
from skimreel.base.progress import Listener, Progress
from skimreel.summary.order import REPEAT, Sight, chances_of, in_order

SHARE = 0.02  # of the shots, in a summary from the selector
THRESHOLD_SHARES = 0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.06  # of the validation shots, above the thresholds tried
STRENGTHS = 0.25, 0.5, 1.0
CHANCE_GAIN = 0.01  # of F1 on one video; a greater strength must gain more, since it carries over less well


@dataclass(frozen=True)
class Fitted:
    network: Network
    card: Card
    losses: Losses
    validation: str  # that video's name
    validation_f1: tuple[float, float]  # by threshold, and through the selector
    validation_relevance: float  # by threshold


@dataclass(frozen=True)
class Fitter:
    concepts: list[str]
    settings: Settings
    checkpoints: Path | None
    listener: Listener

    def query(self, numbers: Sequence[int]) -> Features:
        if self.settings.queries == "text":
            return text_vector([spelt(self.concepts[number]) for number in numbers])
        return concept_vector(numbers, len(self.concepts))

    def examples(self, material: Material) -> list[Example]:
        shots, queries = Shots.of(material.features, self.settings.segments), material.video.queries
        kept = np.array([np.isin(np.arange(len(shots)), query.oracle) for query in queries])
        # What was kept for other queries but not for this one shows most plainly what a query changes.
        rivals = kept.sum(axis=0) * float(self.settings.rivals)
        return [
            Example(shots, self.query(query.concepts), own, rivals * ~own)
            for query, own in zip(queries, kept, strict=True)
        ]

    def untrained(self, training: Sequence[Material]) -> Network:
        usual = np.array([self.query([number]) for number in range(len(self.concepts))])
        return new_network(self.settings, np.concatenate([each.features for each in training]), usual)

    def scored(self, network: Network, material: Material, task: str) -> list[Floats]:
        """Each query's logits."""
        examples, logits = self.examples(material), list[Floats]()
        for example in examples:
            self.listener(Progress(task, len(logits), len(examples), "queries"))
            logits.append(logits_of(network, example.shots, example.query))
        self.listener(Progress(task, len(logits), len(examples), "queries"))
        return logits

    def fit(self, training: Sequence[Material], validation: Material) -> Fitted:
        settings, video, network = self.settings, validation.video, self.untrained(training)
        names = [each.video.name for each in training]
        task = f"Training on {', '.join(names)}"
        losses = train(
            network,
            settings,
            [example for each in training for example in self.examples(each)],
            self.examples(validation),
            self.checkpoints and self.checkpoints / f"{'-'.join(names)}.safetensors",
            lambda epoch: self.listener(Progress(task, epoch, settings.epochs, "epochs")),
        )
        logits = self.scored(network, validation, f"Validating on {video.name}")
        scores = np.array([scores_of(own) for own in logits])
        thresholds = [float(np.quantile(scores, 1 - share)) for share in THRESHOLD_SHARES]
        by_threshold = {each: mean_f1(video, (above(own, each) for own in logits)) for each in thresholds}
        by_strength = {each: mean_f1(video, selected_for_all(validation, logits, each)) for each in STRENGTHS}
        threshold = max(by_threshold, key=by_threshold.__getitem__)
        strength = min(each for each, f1 in by_strength.items() if f1 >= max(by_strength.values()) - CHANCE_GAIN)
        concepts = self.concepts if settings.queries == "concepts" else []
        card = Card(validation.kind, concepts, settings.segments, False, threshold, strength)
        chosen = [
            video.relevant(query)[above(own, threshold)] for query, own in zip(video.queries, logits, strict=True)
        ]
        relevance = float(np.mean([each.mean() for each in chosen if len(each)]))
        return Fitted(network, card, losses, video.name, (by_threshold[threshold], by_strength[strength]), relevance)


def above(logits: Floats, threshold: float) -> Indexes:
    return np.flatnonzero(scores_of(logits) >= threshold)


def usual_length(video: Annotated) -> int:
    return max(1, int(SHARE * len(video.tags)))


def selected(material: Material, query: Query | None, count: int, chances: Floats | None = None) -> Indexes:
    """What the selector of summaries takes. Without a query it knows nothing of which shots match the words."""

    def look(shots: Indexes) -> Sight:
        return Sight(material.looks[shots], np.full(len(shots), REPEAT), np.ones(len(shots)))

    worth, shots = material.worth(query.concepts if query else ()), np.arange(len(material.looks))
    return np.array(
        [turn.shot for turn in islice(in_order(worth, shots, max(count, 1), look, chances), count)], np.intp
    )


def selected_for_all(
    material: Material, logits: Sequence[Floats], strength: float, words: bool = True
) -> list[Indexes]:
    return [
        selected(material, query if words else None, usual_length(material.video), chances_of(own * strength))
        for query, own in zip(material.video.queries, logits, strict=True)
    ]


def mean_f1(video: Annotated, summaries: Iterable[Indexes]) -> float:
    scores = (
        semantic_score(video.tags, own, query.oracle) for own, query in zip(summaries, video.queries, strict=True)
    )
    return float(np.mean([f1 for _, _, f1 in scores]))
