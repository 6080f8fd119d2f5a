"""Put shots in the order in which a summary should take them: matches first, then context."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from skimreel.arrays import Flags, Floats, Indexes
from skimreel.encoders.concepts import dullness
from skimreel.store.timeline import Timeline
from skimreel.summary.appeal import activity, quality, ramp
from skimreel.summary.coverage import Coverage
from skimreel.summary.relevance import Relevance, score
from skimreel.summary.spans import Pick

USUAL_MOMENT = 4.5  # seconds
CANDIDATES = 2000  # shots compared with each other at once
PICKS = 500  # a summary of more moments is chosen in parts, which keeps time and memory linear
WATCHABLE = 0.25  # of the best shots' quality; below it a shot is never context
REPEAT, MOTIONLESS_REPEAT = 0.985, 0.96  # cosines at which a shot adds nothing
MOTIONLESS = 0.01
DULL_FITS = 5.5, 7.5  # from where a shot starts to look like credits or a pocket, to where it surely does
FIRST_OF_WISH, MATCH, CONTEXT = range(3)


class Selector:
    def __init__(self, timeline: Timeline, wishes: Sequence[Relevance], allowed: Flags, only_matches: bool) -> None:
        self.timeline = timeline
        # The wish with least choice goes first.
        self.wishes = sorted((wish for wish in wishes if wish.matches.any()), key=lambda wish: wish.matches.sum())
        clear = quality(timeline)
        # Each part marks down its own dull shots in these two.
        self.appeal = clear * activity(timeline)
        self.worths = [
            np.exp(np.minimum(wish.of_shots - wish.bar, 12) / 2) * (0.3 + 0.7 * clear) for wish in self.wishes
        ]
        self.context = allowed & (not only_matches) & (clear >= WATCHABLE * clear[allowed].max(initial=0))
        self.lean = np.ones(len(allowed))
        for wish in wishes:
            self.context &= ~wish.matches
            # Context leans toward what nearly matches.
            self.lean = np.maximum(self.lean, 1 + 4 * np.exp(np.minimum(wish.of_shots - wish.bar, 0)))

    def picks(self, seconds: float) -> Iterator[Pick]:
        expected = max(1.0, seconds / USUAL_MOMENT)
        parts = np.array_split(np.arange(len(self.appeal)), int(np.ceil(expected / PICKS)))
        ordered = (enumerate(self._part(shots, expected / len(parts))) for shots in parts if len(shots))
        return (pick for _, (_, pick) in heapq.merge(*ordered, key=lambda each: (each[1][0], each[0])))

    def _part(self, shots: Indexes, expected: float) -> Iterator[tuple[int, Pick]]:
        timeline, appeal, worths = self.timeline, self.appeal, self.worths
        room = max(CANDIDATES // (len(self.wishes) + 1), 50)
        matches = (shots[wish.matches[shots]] for wish in self.wishes)
        matching = [thin(among, worth[among], room) for among, worth in zip(matches, worths, strict=True)]
        context = shots[self.context[shots]]
        context = thin(context, appeal[context] * self.lean[context], max(room, CANDIDATES // 2))
        if not len(pool := np.unique(np.concatenate([context, *matching]))):
            return

        samples, owner = timeline.samples_of(pool)
        whole = timeline.samples["crop"][samples, 2] == 0
        dull = np.maximum.reduceat(
            dullness(timeline.vectors(samples[whole])), np.searchsorted(owner[whole], range(len(pool)))
        )
        for worth in (appeal, *worths):
            worth[pool] *= 1 - 0.97 * ramp(dull, *DULL_FITS)

        shown = timeline.time[samples] == timeline.at[pool][owner]
        samples, firsts = samples[shown], np.searchsorted(owner[shown], np.arange(len(pool)))
        # With its crops, a shot in which something small happens differs from the empty view.
        vectors = np.add.reduceat(timeline.vectors(samples), firsts)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
        repeat_at = np.where(timeline.shots["motion"][pool] < MOTIONLESS, MOTIONLESS_REPEAT, REPEAT)
        coverage = Coverage(vectors, pool * expected / len(shots), appeal[pool], repeat_at)

        def match(wish: Relevance, shot: int, needed: bool = False) -> Pick:
            sample = wish.best_sample(timeline, shot, shot)
            return Pick(shot, shot, sample, score(wish.of_shots[shot]), "match", wish.query, needed)

        taken: set[int] = set()
        turns = []
        for wish, worth, among in zip(self.wishes, worths, matching, strict=True):
            # Even a repeat, so that each wish has a moment under its own name where it can.
            if fresh := [shot for shot in among.tolist() if shot not in taken]:
                taken.add(best := max(fresh, key=worth.__getitem__))
                coverage.take(int(np.searchsorted(pool, best)))
                yield FIRST_OF_WISH, match(wish, best, needed=True)
            turns.append(coverage.best_first(np.searchsorted(pool, among), worth[among]))
        for turn in zip_longest(*turns):
            for wish, number in zip(self.wishes, turn, strict=True):
                if number is not None:
                    yield MATCH, match(wish, int(pool[number]))

        context = context[appeal[context] >= 0.1 * appeal[context].max(initial=0)]
        for number in coverage.best_first(np.searchsorted(pool, context), appeal[context] * self.lean[context]):
            shot = int(pool[number])
            yield CONTEXT, Pick(shot, shot, int(samples[firsts[number]]), float(appeal[shot]), "context")


def thin(shots: Indexes, worth: Floats, count: int) -> Indexes:
    """At most `count` of the shots: the worthiest of each stretch."""
    if len(shots) <= count:
        return shots
    stretch = np.arange(len(shots)) * count // len(shots)
    order = np.lexsort((-worth, stretch))
    return shots[order[np.searchsorted(stretch, np.arange(count))]]
