"""The QFVS benchmark's measure (Sharghi, Laurel and Gong, 2017), and average precision."""

import numpy as np
from numpy.typing import ArrayLike

from skimreel.base.arrays import Flags, Floats, Indexes
from skimreel.base.errors import SkimreelError


def semantic_score(tags: ArrayLike, predicted: ArrayLike, truth: ArrayLike) -> tuple[float, float, float]:
    """Precision, recall and F1 of a summary, whose shots are matched one to one with true shots of like tags.

    `tags` is shots × concepts, and the summaries are shot numbers from 0.
    """
    try:
        table = np.asarray(tags, float)
    except (TypeError, ValueError):
        table = np.zeros(0)
    if table.ndim != 2:
        raise SkimreelError("Bad tags: they must be a table of shots × concepts, with 1 where a shot has one, else 0.")
    chosen, wanted = (as_shots(each, len(table)) for each in (predicted, truth))
    matched = float(overlaps(table != 0, chosen, wanted).sum())
    if not matched:
        return 0.0, 0.0, 0.0
    return matched / len(chosen), matched / len(wanted), 2 * matched / (len(chosen) + len(wanted))


def as_shots(summary: ArrayLike, count: int) -> Indexes:
    shots = np.asarray(list(summary) if isinstance(summary, set | frozenset) else summary)
    if shots.ndim != 1 or shots.dtype.kind not in "iuf" or not np.isin(shots, np.arange(count)).all():
        raise SkimreelError(f"Bad summary: it must be a list of shot numbers from 0 to {count - 1}.")
    return np.unique(shots).astype(np.intp)


def overlaps(tags: Flags, predicted: Indexes, truth: Indexes) -> Floats:
    """For each predicted shot, its tags' intersection over union with its partner's in the best matching, or 0."""
    from scipy.optimize import linear_sum_assignment

    a, b = (tags[shots].astype(float) for shots in (predicted, truth))
    both = a @ b.T
    weights = both / (a.sum(axis=1)[:, None] + b.sum(axis=1) - both).clip(1)
    rows, columns = linear_sum_assignment(weights, maximize=True)
    matched = np.zeros(len(a))
    matched[rows] = weights[rows, columns]
    return matched


def average_precision(scores: Floats, wanted: Flags) -> float:
    """Shots of equal score share the precision at the last of them."""
    order = np.argsort(-scores)
    last_equal = np.searchsorted(-scores[order], -scores[order], "right") - 1
    precision = wanted[order].cumsum() / np.arange(1, len(order) + 1)
    return float(precision[last_equal][wanted[order]].mean())
