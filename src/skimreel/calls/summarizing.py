"""What `Library` does to make a summary: from wishes, a model and corrections to moments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from skimreel.base.arrays import Flags
from skimreel.base.times import Length
from skimreel.moments import Moment
from skimreel.store.timeline import Timeline
from skimreel.summary import corrections
from skimreel.summary.budget import fill
from skimreel.summary.order import chances_of
from skimreel.summary.relevance import Relevance
from skimreel.summary.selection import Selector, worth_of
from skimreel.summary.spans import SHORTEST, CutFinder, Framer, as_moment

if TYPE_CHECKING:
    from skimreel.calls.scoring import Opinion


@dataclass(frozen=True)
class Request:
    timeline: Timeline
    wishes: Sequence[Relevance]
    allowed: Flags
    length: Length
    only_matches: bool
    opinion: Opinion | None
    kept: list[Moment]
    dropped: list[Moment]
    within: Flags  # the shots of the period asked for

    @property
    def seconds(self) -> float:
        lengths, opinion = (self.timeline.end - self.timeline.start) * self.within, self.opinion
        proposed = float(lengths[opinion.above].sum()) if opinion and not opinion.taste else None
        return self.length.of(float(lengths.sum()), proposed)

    def moments(self, find_cuts: CutFinder | None) -> list[Moment]:
        timeline, kept, opinion = self.timeline, self.kept, self.opinion
        room = self.seconds - sum(moment.seconds for moment in kept)
        if (kept and room < SHORTEST) or not self.within.any():
            return kept
        held = corrections.shots_in(timeline, kept)
        settled = held | corrections.shots_in(timeline, self.dropped)
        free = self.allowed & ~settled
        worth, chances = worth_of(timeline, self.wishes, free, self.only_matches), None
        if opinion and opinion.taste:
            worth = worth.with_taste(opinion.logits)
        elif opinion:
            chances = chances_of(opinion.logits)
        answered = [number for number, wish in enumerate(self.wishes) if (wish.matches & held).any()]
        selector = Selector(timeline, self.wishes, worth, chances, np.flatnonzero(settled).tolist(), answered)
        spans = fill(Framer(timeline, free, find_cuts), selector.picks(room), room)
        chosen = (as_moment(timeline, span.pick, span.start, span.end) for span in spans)
        return corrections.in_time_order(timeline, kept + corrections.clear_of(chosen, kept + self.dropped))
