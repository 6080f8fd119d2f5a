"""Small array tools that several parts use."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Reals = NDArray[np.floating[Any]]  # float32 where there are many
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]
Map = Callable[..., Iterable[Any]]  # the built-in one, or an executor's
Item = TypeVar("Item")


@dataclass(frozen=True)
class Columns:
    """Arrays of one length, indexed and joined together."""

    def _arrays(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]

    def __len__(self) -> int:
        return len(self._arrays()[0])

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        if isinstance(rows, slice):
            return type(self)(*(array[rows] for array in self._arrays()))
        numbers = np.flatnonzero(rows) if rows.dtype == bool else rows
        return type(self)(*(array.take(numbers, axis=0) for array in self._arrays()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(part._arrays() for part in parts), strict=True)))


def spread(firsts: Indexes, counts: Indexes) -> Indexes:
    """The ranges that begin at `firsts`, one after another."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(firsts - (counts.cumsum() - counts), counts))


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """At most that many, spread from the first to the last."""
    return [items[n] for n in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def level(amounts: Sequence[float], room: float) -> float:
    """The most that any one may be, for all to fit."""
    for number, amount in enumerate(sorted(amounts)):
        if amount * (len(amounts) - number) >= room:
            return room / (len(amounts) - number)
        room -= amount
    return math.inf


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Each row at length 1, but for rows of zeros."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6), np.float32)
