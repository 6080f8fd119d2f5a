"""Rank the stretches that fit a query."""

import numpy as np

from skimreel.base.arrays import Flags, Indexes, spread
from skimreel.store.timeline import Timeline
from skimreel.summary.relevance import Relevance
from skimreel.summary.spans import Pick

LEVEL = 0.5  # weak neighbours are one moment while their fits differ by less
BRIEF = 20.0  # seconds


def runs(chosen: Flags, joined: Flags) -> tuple[Indexes, Indexes]:
    """The first and last shots of each run of chosen ones. `joined` says which shots may follow the one before."""
    follows = chosen & joined & np.roll(chosen, 1)
    return np.flatnonzero(chosen & ~follows), np.flatnonzero(chosen & ~np.roll(follows, -1))


def apart(timeline: Timeline, relevance: Relevance) -> Flags:
    """Where moments must part. Words said are one of their own, unless they fall in a brief sight of the same thing."""
    alone, seen = np.zeros(len(timeline.shots), bool), relevance.matches.copy()
    if relevance.said:
        alone[list(relevance.said)], seen[list(relevance.unseen)] = True, False
        first, last = runs(seen, timeline.continues)
        brief = timeline.end[last] - timeline.start[first] <= BRIEF
        alone[spread(first[brief], (last + 1 - first)[brief])] = False
    parted = alone | np.roll(alone, 1)
    parted[list(relevance.lapses)] = True
    return parted


def rank(
    timeline: Timeline, relevance: Relevance, allowed: Flags, limit: int | None, weak: bool
) -> tuple[list[Pick], int]:
    """The best `limit` stretches, best first, and how many there are."""
    fits, matches = relevance.of_shots, relevance.matches
    first, last = runs(matches, timeline.continues & ~apart(timeline, relevance))
    if weak:
        level = np.abs(np.diff(fits, prepend=0)) < LEVEL
        weak_first, weak_last = runs(allowed & ~matches, timeline.flows & level)
        first, last = np.append(first, weak_first), np.append(last, weak_last)
    best = np.maximum.reduceat(np.pad(fits, (0, 1)), np.column_stack([first, last + 1]).ravel())[::2]
    order = np.lexsort((first, -best, ~matches[first]))[:limit]
    return [relevance.pick(timeline, int(first[n]), int(last[n])) for n in order], len(first)
