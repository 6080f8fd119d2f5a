"""Choose a timeline's shots for a summary: matches first, then context."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from skimreel.base.arrays import Flags, Floats, Indexes, unit
from skimreel.encoders.concepts import dullness
from skimreel.store.timeline import Timeline
from skimreel.summary.appeal import activity, quality, ramp
from skimreel.summary.order import FIRST_OF_WISH, REPEAT, Sight, Turn, in_order
from skimreel.summary.relevance import Relevance, judge
from skimreel.summary.spans import Pick
from skimreel.summary.worth import Worth

USUAL_MOMENT = 4.5  # seconds
PICKS = 500  # a summary of more moments is chosen in parts, which keeps time and memory linear
MOTIONLESS, MOTIONLESS_REPEAT = 0.01, 0.96  # a shot that moves less repeats another from this cosine
NEVER = 2.0  # a cosine
DULL_FITS = 5.5, 7.5  # from where a shot starts to look like credits or a pocket, to where it surely does


def worth_of(timeline: Timeline, wishes: Sequence[Relevance], free: Flags, only_matches: bool = False) -> Worth:
    """Only `free` shots are worth anything."""
    margins, matches = [wish.of_shots - wish.bar for wish in wishes], [wish.matches & free for wish in wishes]
    return Worth.of(margins, matches, quality(timeline), activity(timeline), free & (not only_matches))


def interest(timeline: Timeline, shots: Indexes) -> Floats:
    """1, or less for what looks like credits or a pocket."""
    samples, owner = timeline.samples_of(shots)
    whole = timeline.samples["crop"][samples, 2] == 0
    firsts = np.searchsorted(owner[whole], np.arange(len(shots)))
    return 1 - 0.97 * ramp(np.maximum.reduceat(dullness(timeline.vectors(samples[whole])), firsts), *DULL_FITS)


def default_worth(timeline: Timeline, queries: Sequence[str]) -> Worth:
    """All that the selector weighs, but for variety."""
    worth = worth_of(timeline, *judge(timeline, queries, ()))
    return worth.marked_down(interest(timeline, np.arange(len(timeline.shots))))


@dataclass(frozen=True)
class Selector:
    timeline: Timeline
    wishes: Sequence[Relevance]
    worth: Worth
    chances: Floats | None = None  # the rest are as for `in_order`
    settled: Sequence[int] = ()
    answered: Sequence[int] = ()

    def picks(self, seconds: float) -> Iterator[Pick]:
        expected = max(1.0, seconds / USUAL_MOMENT)
        parts = np.array_split(np.arange(len(self.timeline.shots)), int(np.ceil(expected / PICKS)))
        steering = self.chances, self.settled, self.answered
        turns = (in_order(self.worth, shots, expected / len(parts), self._look, *steering) for shots in parts)
        merged = heapq.merge(*map(enumerate, turns), key=lambda each: (each[1].rank, each[0]))
        return (self._pick(turn) for _, turn in merged)

    def _look(self, shots: Indexes) -> Sight:
        timeline = self.timeline
        samples, owner = timeline.samples_of(shots)
        shown = timeline.time[samples] == timeline.at[shots][owner]
        # With its crops, a shot in which something small happens differs from the empty view.
        vectors = np.add.reduceat(
            timeline.vectors(samples[shown]), np.searchsorted(owner[shown], np.arange(len(shots)))
        )
        repeat_at = np.where(timeline.shots["motion"][shots] < MOTIONLESS, MOTIONLESS_REPEAT, REPEAT)
        # A speaker looks the same throughout a lecture, and says something else.
        spoken = np.isin(shots, [shot for wish in self.wishes for shot in wish.said])
        talking = spoken | [bool(timeline.sentence_around(shot, timeline.at[shot])) for shot in shots.tolist()]
        return Sight(unit(vectors), np.where(talking, NEVER, repeat_at), np.where(spoken, 1, interest(timeline, shots)))

    def _pick(self, turn: Turn) -> Pick:
        timeline, shot = self.timeline, turn.shot
        if turn.wish is None:
            first, following = timeline.first_sample[shot : shot + 2]
            sample = int(first + np.argmax(timeline.time[first:following] == timeline.at[shot]))
            return Pick(shot, shot, sample, turn.appeal, "context")
        return replace(self.wishes[turn.wish].pick(timeline, shot, shot), needed=turn.rank == FIRST_OF_WISH)
