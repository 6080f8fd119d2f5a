"""The share of tracks that `group_tracks` misgroups on Hopkins 155."""

import time

import numpy as np
from common import arguments
from scipy.optimize import linear_sum_assignment

from skimreel import group_tracks

MISSING, FALSE = 0.3, 0.1


def misgrouped(labels: np.ndarray, truth: np.ndarray) -> float:
    """A true track that is called an outlier counts as wrong."""
    counts = np.zeros((labels.max() + 2, truth.max() + 1))
    np.add.at(counts, (labels, truth), 1)
    return 1 - counts[:-1][linear_sum_assignment(counts[:-1], maximize=True)].sum() / len(truth)


def spoilt(points: np.ndarray, runs: bool, chance: np.random.Generator) -> np.ndarray:
    """Random walks are added, with the true tracks' steps. Points go missing one by one, or in one run a track."""
    tracks, frames = points.shape[:2]
    count, steps = round(FALSE * tracks), np.diff(points, axis=1).reshape(-1, 2)
    starts = chance.uniform(points.min(axis=(0, 1)), points.max(axis=(0, 1)), (count, 1, 2))
    points = np.vstack([points, starts + chance.choice(steps, (count, frames)).cumsum(axis=1)])
    turn = (np.arange(frames) + chance.integers(frames, size=(len(points), 1))) % frames / frames
    return np.where(((turn if runs else chance.random(turn.shape)) < MISSING)[..., None], np.nan, points)


options = arguments(__doc__)
sequences = [dict(np.load(path)) for path in sorted(options.data.glob("hopkins155/*.npz"))]
for case in "told", "not told", "spoilt, points missing at random", "spoilt, points missing in runs":
    errors, caught, chance, began = [], [], np.random.default_rng(0), time.perf_counter()
    for sequence in sequences:
        points, truth = sequence["points"], sequence["labels"].astype(int)
        given = spoilt(points, "runs" in case, chance) if "spoilt" in case else points
        labels = group_tracks(given, None if case == "not told" else truth.max() + 1)
        errors.append(misgrouped(labels[: len(truth)], truth))
        caught += (labels[len(truth) :] == -1).tolist()
    halves = f"tuning half {np.mean(errors[::2]):.2%}, other half {np.mean(errors[1::2]):.2%}"
    false = f"; {np.mean(caught):.0%} of false tracks are outliers" if caught else ""
    print(f"{case}: {np.mean(errors):.2%} ({halves}), {time.perf_counter() - began:.0f} s{false}", flush=True)
