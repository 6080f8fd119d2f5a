"""3D affine motion: the tracks of one rigid thing lie in an affine space of three dimensions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from skimreel.base.arrays import Flags, Floats

DIMENSIONS = 3
ROUNDS = 4
SAMPLES, CONSISTENT = 32, 0.9
LEAST_SLACK = 0.2  # pixels


def least_squares(values: Floats, seen: Flags, basis: Floats, ridge: float) -> Floats:
    """For each row, the weights of the basis's columns that best give its seen values."""
    size = basis.shape[1]
    normal = (seen @ (basis[:, :, None] * basis[:, None]).reshape(len(basis), -1)).reshape(-1, size, size)
    weights = np.linalg.solve(normal + np.eye(size) * ridge, (np.where(seen, values, 0) @ basis)[..., None])
    return np.asarray(weights[..., 0], float)


def bridged(rows: Floats) -> Floats:
    """With each gap filled as the tracks move on average."""
    points = rows.reshape(len(rows), -1, 2)
    steps = np.diff(points, axis=1)
    known = ~np.isnan(steps)
    path = np.pad(np.nansum(steps, axis=0) / known.sum(axis=0).clip(1), ((1, 0), (0, 0))).cumsum(axis=0)
    filled = path + np.nanmean(points - path, axis=1, keepdims=True)
    return np.where(np.isnan(points), filled, points).reshape(rows.shape)


@dataclass(frozen=True)
class Motion:
    """Tracks are rows of x, y, x, y..., with NaN where unseen."""

    mean: Floats
    basis: Floats  # each column as long as the tracks spread along it
    noise: float  # pixels

    @classmethod
    def of(cls, rows: Floats, dimensions: int = DIMENSIONS) -> Self:
        seen, whole = ~np.isnan(rows), bridged(rows)
        for _ in range(1 if seen.all() else ROUNDS):
            mean = whole.mean(axis=0)
            spreads, axes = np.linalg.eigh((whole - mean).T @ (whole - mean) / len(rows))
            noise = float(np.sqrt(spreads[:-dimensions].clip(0).sum() / len(mean) / seen.mean()) + 0.02)
            motion = cls(mean, axes[:, -dimensions:] * np.sqrt(spreads[-dimensions:].clip(0)), noise)
            if not seen.all():
                weights = least_squares(rows - mean, seen, motion.basis, noise**2)
                terms = np.column_stack([weights, np.ones(len(rows))])
                fitted = terms @ least_squares((rows - mean).T, seen.T, terms, 1e-3).T + mean
                whole = np.where(seen, rows, fitted)
        return motion

    def fit(self, rows: Floats, farthest: float = np.inf) -> tuple[Floats, Floats]:
        """Each track as this motion would have it, and its place in the space, in standard deviations."""
        weights = least_squares(rows - self.mean, ~np.isnan(rows), self.basis, self.noise**2).clip(-farthest, farthest)
        return self.mean + weights @ self.basis.T, weights

    def misses(self, rows: Floats, farthest: float = np.inf) -> Floats:
        """By how many pixels it misses each track's points, as a root mean square."""
        return np.asarray(np.sqrt(2 * np.nanmean(np.square(rows - self.fit(rows, farthest)[0]), axis=1)))


def strain(first: Floats, second: Floats) -> float:
    """How much farther one motion misses nine in ten tracks of two groups than their own motions do.

    It is the best of the motions through four tracks, fitted again to the tracks that agree with it. Measuring by the
    groups' own misses allows for as much noise, perspective and slow deformation as they have themselves.
    """
    own = [(Motion.of(rows), rows) for rows in (first, second)]
    slack = max(LEAST_SLACK, *(np.quantile(motion.misses(rows), CONSISTENT) for motion, rows in own))
    whole = np.vstack([np.where(np.isnan(rows), motion.fit(rows)[0], rows) for motion, rows in own])
    chance = np.random.default_rng(0)
    drawn = np.hstack([chance.integers(*ends, (SAMPLES, 2)) for ends in ((0, len(first)), (len(first), len(whole)))])
    axes = np.linalg.qr((whole[drawn[:, 1:]] - whole[drawn[:, :1]]).transpose(0, 2, 1))[0]
    apart = whole - whole[drawn[:, :1]]
    errors = np.square(apart).sum(axis=2) - np.square(apart @ axes).sum(axis=2)
    limits = np.quantile(errors, CONSISTENT, axis=1)
    joint = Motion.of(np.vstack([first, second])[errors[limits.argmin()] <= limits.min()])
    return float(max(np.quantile(joint.misses(rows), CONSISTENT) for rows in (first, second)) / slack)
