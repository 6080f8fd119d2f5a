"""What the network is asked, and what it learns from."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from skimreel.attention.segments import segment
from skimreel.base.arrays import Flags, Floats, Indexes, Reals

Features = NDArray[np.float32]  # shots × width

STRETCH = 4096  # shots that are seen together, at most: global attention's cost rises with the square


def stretches(count: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(np.linspace(0, count, -(-count // STRETCH) + 1, dtype=int).tolist())]


@dataclass(frozen=True)
class Shots:
    """One video's 5 s shots."""

    features: Features
    members: Indexes  # each segment's shots, padded with -1
    neighbours: Indexes  # each shot's row of `members`

    @classmethod
    def of(cls, features: Features, segments: str) -> Self:
        members, segment_of = segment(features, segments)
        return cls(features, members, members[segment_of])

    def __len__(self) -> int:
        return len(self.features)

    def chunks(self, most: int) -> list[Indexes]:
        return np.array_split(np.arange(len(self)), -(-len(self) // most))


@dataclass(frozen=True)
class Example:
    """A video, a query, and the summary that was wanted."""

    shots: Shots
    query: NDArray[np.float32]
    kept: Flags
    telling: Reals  # how much it says that each other shot was not kept
    prior: Floats | None = None  # logits that the network's are added to

    def sample(self, count: int, chance: np.random.Generator) -> Indexes:
        """Shots to train on: half are kept ones, a quarter telling ones, and the rest any others."""
        telling = self.telling if self.telling.any() else ~self.kept
        kinds = (self.kept, count // 2), (telling, count // 4), (~self.kept, count // 4)
        return np.concatenate([chance.choice(len(odds), n, p=odds / odds.sum()) for odds, n in kinds if odds.any()])


@dataclass
class Losses:
    """Binary cross entropy for each epoch, on samples of which half are kept shots."""

    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
