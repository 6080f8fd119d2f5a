"""The benchmark's results. Scores are shares, from 0 to 1."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skimreel.attention.examples import Losses
from skimreel.attention.plots import plot_losses, plot_summaries
from skimreel.attention.qfvs import SCENARIOS, Annotations
from skimreel.attention.settings import Settings
from skimreel.base.arrays import Indexes
from skimreel.base.files import PathLike
from skimreel.export.target import as_target, writing

NETWORK = "Network"
# Table 1 of the paper, in per cent: precision, recall and F1 for each video, then their averages.
PUBLISHED = {
    "SeqDPP": "53.43 29.81 36.59 44.05 46.65 43.67 49.25 17.44 25.26 11.14 63.49 18.15 39.47 39.35 30.92",
    "SH-DPP": "50.56 29.64 35.67 42.13 46.81 42.72 51.92 29.24 36.51 11.51 62.88 18.62 39.03 42.14 33.38",
    "QC-DPP": "49.86 53.38 48.68 33.71 62.09 41.66 55.16 62.40 56.47 21.39 63.12 29.96 40.03 60.25 44.19",
    "TPAN": "49.66 50.91 48.74 43.02 48.73 45.30 58.73 56.49 56.51 36.70 35.96 33.64 47.03 48.02 46.05",
    "CHAN": "54.73 46.57 49.14 45.92 50.26 46.53 59.75 64.53 58.65 25.23 51.16 33.42 46.40 53.13 46.94",
    "HVN": "52.55 52.91 51.45 38.66 62.70 47.49 60.28 62.58 61.08 26.79 54.21 35.47 44.57 58.10 48.87",
    "QSAN": "48.41 52.34 48.52 46.51 51.36 46.64 56.78 61.14 56.93 30.54 46.90 34.25 45.56 52.94 46.59",
    "Nalla et al.": "54.58 52.51 50.96 48.12 52.15 48.28 58.48 61.66 58.41 37.40 43.90 39.18 49.64 52.55 49.20",
}


@dataclass(frozen=True)
class Row:
    """One method on one video, averaged over its queries."""

    precision: float
    recall: float
    f1: float
    lengths: list[int]  # of each query's summary, in shots
    relevance: dict[str, list[float]]  # by scenario, for each summary with shots, the share that carry a query's tag


@dataclass(frozen=True)
class Fold:
    test: str
    training: list[str]
    validation: str
    threshold: float
    strength: float
    losses: Losses
    by_threshold: dict[str, Row]
    by_selector: dict[str, Row]
    summaries: list[Indexes]  # the network's, by threshold


@dataclass(frozen=True)
class Averages:
    """One method over the folds."""

    scores: list[tuple[float, float, float]]  # precision, recall and F1 for each video, then their means
    shots: float  # in a summary
    relevance: dict[str, float | None]  # by scenario, and under "occurs" for all in which a concept does

    @property
    def f1(self) -> float:
        return self.scores[-1][2]


def averaged(tables: list[dict[str, Row]]) -> dict[str, Averages]:
    def of(rows: list[Row]) -> Averages:
        scores = [(row.precision, row.recall, row.f1) for row in rows]
        shares = {name: [share for row in rows for share in row.relevance.get(name, ())] for name in SCENARIOS}
        shares["occurs"] = [share for name in SCENARIOS[:-1] for share in shares[name]]
        return Averages(
            [*scores, tuple(np.mean(scores, axis=0).tolist())],
            float(np.mean([np.mean(row.lengths) for row in rows])),
            {name: float(np.mean(each)) if each else None for name, each in shares.items()},
        )

    return {method: of([table[method] for table in tables]) for method in tables[0]}


@dataclass(frozen=True)
class Evaluation:
    annotations: Annotations
    features: str  # their kind
    words: bool  # the selector could match the queries' words to shots
    settings: Settings
    folds: list[Fold]

    @property
    def simulated(self) -> bool:
        return self.features.startswith("simulated")

    @property
    def by_threshold(self) -> dict[str, Averages]:
        return averaged([fold.by_threshold for fold in self.folds])

    @property
    def by_selector(self) -> dict[str, Averages]:
        return averaged([fold.by_selector for fold in self.folds])

    @property
    def title(self) -> str:
        return f"Features: {self.features}" + " (a simulation, from the true tags)" * self.simulated

    def save_figure(self, path: PathLike, force: bool = False) -> Path:
        """The paper's Figure 3, as a .png."""
        with writing(as_target(path), (), force, [".png"]) as scratch:
            plot_summaries(self.annotations, [fold.summaries for fold in self.folds], self.title, scratch)
        return as_target(path)

    def save_losses(self, path: PathLike, force: bool = False) -> Path:
        with writing(as_target(path), (), force, [".png"]) as scratch:
            plot_losses({f"Fold {fold.test}": fold.losses for fold in self.folds}, self.title, scratch)
        return as_target(path)

    def as_object(self) -> dict[str, Any]:
        told = "test", "training", "validation", "threshold", "strength"
        return {
            "features": self.features,
            "simulated": self.simulated,
            "tags": self.annotations.tag_source,
            "settings": vars(self.settings),
            "folds": [{name: vars(fold)[name] for name in told} | {"losses": vars(fold.losses)} for fold in self.folds],
            "by_threshold": {method: vars(each) for method, each in self.by_threshold.items()},
            "by_selector": {method: vars(each) for method, each in self.by_selector.items()},
        }
