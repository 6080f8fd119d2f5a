"""How well each shot fits some words, and which shots fit well enough to be called matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Flags, Floats, unit
from skimreel.encoders.concepts import usual_fit
from skimreel.encoders.queries import Query, understand
from skimreel.store.timeline import Timeline
from skimreel.summary.said import Passage, exact_phrases, passages
from skimreel.summary.spans import Pick

# A fit is the log odds of a query against everyday concepts. docs/how-it-works.md tells how these were set.
LOWEST_BAR = 5.3
BAR_FOR_ONE = 3.1  # the fit that an absent thing seldom reaches in one scene
TAIL = 0.9  # how much higher it gets in e times as many scenes
FOLLOW = 1.0  # how far below the bar the shot next to a match may be, with no cut between
BEHIND = 5.5  # a fit this far below the best has only a part of what was asked for...
PLAIN_FIT = 8.0  # ...unless it is this good
LOOKED_AGAIN, BLENDED = 64, 8  # samples; and on each side of one
BLEND_SECONDS, UNLIKE = 10, 0.7  # a frame so far off counts for a third, and one at this cosine for nothing
BOTH = 1.5  # what a shot gains where the thing is seen and also said
LOOK_SCALE = 12  # from the cosine between two pictures to a fit

Fits = NDArray[np.float32]


@dataclass(frozen=True)
class Relevance:
    query: str
    of_samples: Fits
    of_shots: Fits
    bar: float
    matches: Flags
    ruled_out: int  # shots that would match, but show something unwanted
    said: dict[int, Passage] = field(default_factory=dict)  # by the shot in which the words fall
    unseen: frozenset[int] = frozenset()  # those of them whose pictures don't match
    # For a matching shot that follows another, the first and last times between at which the thing is out of view.
    lapses: dict[int, tuple[float, float]] = field(default_factory=dict)

    def pick(self, timeline: Timeline, first: int, last: int) -> Pick:
        """Those shots, as a match or else as a weak one."""
        shots, matching = range(first, last + 1), bool(self.matches[first])
        spoken = [self.said[shot] for shot in shots if shot in self.said] if self.said else []
        return Pick(
            first,
            last,
            self.best_sample(timeline, first, last),
            score(self.of_shots[first : last + 1].max()),
            "match" if matching else "weak",
            self.query,
            said=reduce(Passage.joined, spoken) if spoken else None,
            seen=matching and not self.unseen.issuperset(shots),
            earliest=self.lapses[first][1] if first in self.lapses else -math.inf,
            latest=self.lapses[last + 1][0] if last + 1 in self.lapses else math.inf,
        )

    def best_sample(self, timeline: Timeline, first: int, last: int) -> int:
        """The sample of those shots that fits best; of equal ones, the frame that was embedded."""
        samples = slice(*timeline.first_sample[[first, last + 1]])
        return int(samples.start + np.argmax(self.of_samples[samples] - 0.001 * timeline.samples["borrowed"][samples]))


def score(fit: float) -> float:
    return float(1 / (1 + np.exp((LOWEST_BAR - fit) / 3)))


def fit_for(scores: Floats) -> Floats:
    """The inverse of `score`."""
    return np.asarray(LOWEST_BAR + 3 * np.log(scores / (1 - scores)))


def bar_for(fits: Fits, scenes: float) -> float:
    """The fit that makes a match among those pictures, which show so many different scenes.

    The best of more scenes fits better by chance, so a lone match must clear a higher bar. A share of the footage
    that stands out together is no such chance, and lowers it again, by Benjamini and Hochberg's rule.
    """
    best = np.sort(fits[fits >= LOWEST_BAR])[::-1]
    bars = BAR_FOR_ONE + TAIL * np.log(np.minimum(scenes, len(fits) / np.arange(1, len(best) + 2)))
    cleared = np.flatnonzero(best >= bars[:-1])
    return max(LOWEST_BAR, float(bars[cleared.max(initial=0)]), min(float(best.max(initial=0)) - BEHIND, PLAIN_FIT))


def relevance(timeline: Timeline, text: str, allowed: Flags, within: Flags, lowest_bar: bool = False) -> Relevance:
    """The shots that are allowed are among those `within` the period asked for."""
    wish = seen(timeline, text, allowed, within, lowest_bar)
    if exact_phrases(text):  # which only speech can have
        wish = replace(wish, of_shots=np.minimum(wish.of_shots, LOWEST_BAR - 0.5), ruled_out=0, lapses={})
        wish.matches[:] = False
    return with_speech(timeline, wish, passages(timeline.script, text), allowed, within) if timeline.script else wish


def with_speech(timeline: Timeline, wish: Relevance, found: list[Passage], allowed: Flags, within: Flags) -> Relevance:
    said: dict[int, Passage] = {}
    ruled_out = wish.ruled_out
    for passage in found:
        shots = timeline.shots_during(passage.video, passage.start, passage.end)
        if shots.start >= shots.stop or not within[shots].all():
            continue
        if not allowed[shots].all():
            ruled_out += 1
            continue
        shot = shots.start + max(0, int(np.searchsorted(timeline.start[shots], passage.at, "right")) - 1)
        passage = replace(passage, end=min(passage.end, float(timeline.end[shots.stop - 1])))
        said[shot] = passage.joined(said.get(shot))
    spoken, fits, matches = list(said), wish.of_shots.copy(), wish.matches.copy()
    by_speech = wish.bar + np.array([each.evidence for each in said.values()])
    fits[spoken] = np.where(matches[spoken], np.maximum(fits[spoken], by_speech) + BOTH, by_speech)
    unseen = frozenset(shot for shot in spoken if not matches[shot])
    matches[spoken] = True
    return replace(wish, of_shots=fits, matches=matches, ruled_out=ruled_out, said=said, unseen=unseen)


def seen(timeline: Timeline, text: str, allowed: Flags, within: Flags, lowest_bar: bool) -> Relevance:
    query = understand(text)
    of_vectors = query.fits(*timeline.cosines(query.vectors))
    bar = LOWEST_BAR if lowest_bar else bar_for(of_vectors, timeline.scenes)
    of_samples = of_vectors[timeline.vector]
    of_shots = np.maximum.reduceat(of_samples, timeline.first_sample[:-1])
    sure = allowed & (of_shots >= bar)
    beside = (np.roll(sure, 1) & timeline.flows) | np.roll(sure & timeline.flows, -1)
    matches = sure | (allowed & beside & (of_shots >= bar - FOLLOW))
    ruled_out = int((within & ~allowed & (of_shots >= bar)).sum())
    lapses = lapses_in(timeline, of_samples >= bar - FOLLOW, matches)
    of_samples = second_look(timeline, query, of_samples)
    of_shots = np.maximum.reduceat(of_samples, timeline.first_sample[:-1])
    return Relevance(text, of_samples, of_shots, bar, matches, ruled_out, lapses=lapses)


def lapses_in(timeline: Timeline, showing: Flags, matches: Flags) -> dict[int, tuple[float, float]]:
    """One frame without the thing may be a miss. Two in a row, at the joint of two shots, part two visits."""
    later = np.flatnonzero(matches & np.roll(matches, 1) & timeline.flows)
    joint, shown = timeline.first_sample[later], np.flatnonzero(showing)
    after = np.searchsorted(shown, joint)
    gone, back = shown[after - 1], shown[after]
    lapses = {}
    for number in np.flatnonzero(back - gone > 2).tolist():
        times = np.unique(timeline.time[gone[number] : back[number] + 1])[1:-1]
        if len(times) > 1:
            lapses[int(later[number])] = float(times[0]), float(times[-1])
    return lapses


def second_look(timeline: Timeline, query: Query, fits: Fits) -> Fits:
    """The best frames are also judged blended with the like ones around them. That orders matches, and makes none."""
    best = np.argpartition(fits, -min(LOOKED_AGAIN, len(fits)))[-LOOKED_AGAIN:]
    best = best[timeline.samples["crop"][best, 2] == 0]
    around = best[:, None] + np.arange(-BLENDED, BLENDED + 1)
    inside, around = (around >= 0) & (around < len(fits)), around.clip(0, len(fits) - 1)
    video = timeline.video[np.searchsorted(timeline.first_sample, around, "right") - 1]
    inside &= (video == video[:, [BLENDED]]) & (timeline.samples["crop"][around, 2] == 0)
    vectors = timeline.vectors(around.ravel()).reshape(*around.shape, query.vectors.shape[1])
    likeness = (np.einsum("bnw,bw->bn", vectors, vectors[:, BLENDED]) - UNLIKE).clip(0)
    nearness = np.exp(-np.square((timeline.time[around] - timeline.time[best, None]) / BLEND_SECONDS))
    blends = unit(np.einsum("bn,bnw->bw", (inside * likeness * nearness).astype(np.float32), vectors))
    fits = fits.copy()
    fits[best] = (fits[best] + query.fits(blends @ query.vectors.T, usual_fit(blends))) / 2
    return fits


def resemblance(timeline: Timeline, name: str, vector: Fits) -> Relevance:
    """How much each shot looks like a picture. That is never a match: other things look alike too."""
    cosines = timeline.cosines(vector[None])[0][timeline.vector, 0]
    of_samples = LOWEST_BAR - LOOK_SCALE * (1.001 - cosines)
    of_shots = np.maximum.reduceat(of_samples, timeline.first_sample[:-1])
    return Relevance(name, of_samples, of_shots, LOWEST_BAR, np.zeros(len(of_shots), bool), 0)


def curve(timeline: Timeline, wish: Relevance, video: Path, points: int) -> list[float]:
    """The best score in each of so many equal parts of the video, and 0 where it is not indexed."""
    if (number := timeline.numbers.get(video)) is None:
        return []
    own, edges = timeline.shots_of(number), np.linspace(0, timeline.videos[number].seconds, points + 1)
    firsts = np.searchsorted(timeline.end[own], edges[:-1] + 1e-3)
    stops = np.searchsorted(timeline.start[own], edges[1:] - 1e-3)
    fits = wish.of_shots[own]
    return [round(score(fits[a:b].max()), 3) if a < b else 0.0 for a, b in zip(firsts, stops, strict=True)]


def judge(
    timeline: Timeline, queries: Sequence[str], unwanted: Sequence[str], within: Flags | None = None
) -> tuple[list[Relevance], Flags]:
    """Each query's relevance, and the shots that are allowed: those `within` a period that have nothing unwanted."""
    everything = np.ones(len(timeline.shots), bool)
    allowed = within = everything if within is None else within
    # The lowest bar: to show what was ruled out is worse than to lose a shot.
    for text in unwanted:
        wish = relevance(timeline, text, everything, everything, lowest_bar=True)
        allowed = allowed & ~wish.matches
        for passage in wish.said.values():
            allowed[timeline.shots_during(passage.video, passage.start, passage.end)] = False
    return [relevance(timeline, text, allowed, within) for text in queries], allowed
