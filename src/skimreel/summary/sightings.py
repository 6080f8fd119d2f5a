"""Turn the places where objects were seen into relevance, so that they are chosen as the matches of words are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skimreel.base.arrays import Flags, Floats, Indexes, spread
from skimreel.objects.sightings import Sightings, moment_in
from skimreel.store.records import SAMPLE, Join
from skimreel.store.timeline import Timeline
from skimreel.summary.relevance import LOWEST_BAR, Relevance, fit_for

SLIVER = 0.5  # seconds; less of a shot is neither split off, nor enough to make it a match
UNSEEN = -30.0  # a fit
BOXED = np.dtype([*SAMPLE.descr[:-1], ("crop", "f8", 4)])  # a stored crop is too coarse to give a box to the pixel


def split_shots(timeline: Timeline, video: Indexes, seconds: Floats) -> Timeline:
    """With a shot beginning at each of those times. The new shots may still lack samples."""
    starts = moment_in(timeline.video, timeline.start)
    times, which = np.unique(moment_in(video, seconds), return_index=True)
    parent, seconds = (np.searchsorted(starts, times, "right") - 1).clip(0), seconds[which]
    room = np.minimum(times - starts[parent], timeline.end[parent] - seconds)
    wanted = (room > SLIVER) & (timeline.video[parent] == video[which]) & (np.diff(times, prepend=-np.inf) > SLIVER)
    parent, seconds = parent[wanted], seconds[wanted]
    origin = np.insert(np.arange(len(starts)), parent + 1, parent)
    new = np.diff(origin, prepend=-1) == 0
    shots, start = timeline.shots.take(origin), np.insert(timeline.start, parent + 1, seconds)
    shots["join"][new] = Join.CUT  # so that one is looked for
    return replace(
        timeline,
        shots=shots,
        video=timeline.video[origin],
        start=start,
        end=np.insert(timeline.end, parent, seconds),
        at=timeline.at[origin],
        continues=timeline.continues[origin] | new,
    )


def shots_showing(timeline: Timeline, seen: Sightings) -> tuple[Indexes, Indexes]:
    """Pairs of a sighting and a shot that it covers."""
    starts = moment_in(timeline.video, timeline.start)
    first, last = (
        (np.searchsorted(starts, moment_in(seen.video, seconds) + 1e-4) - 1).clip(0)
        for seconds in (np.minimum(seen.at, seen.start + SLIVER), np.maximum(seen.at, seen.end - SLIVER - 0.001))
    )
    sighting, shot = np.repeat(np.arange(len(seen)), last - first + 1), spread(first, last - first + 1)
    own = timeline.video[shot] == seen.video[sighting]
    return sighting[own], shot[own]


def within(timeline: Timeline, shots: Indexes, seconds: Floats) -> Floats:
    """Each time, or the middle of its shot if it lies outside."""
    start, end = timeline.start[shots], timeline.end[shots]
    return np.where((start <= seconds) & (seconds < end), seconds, (start + end) / 2)


def with_sightings(timeline: Timeline, objects: Sequence[Sightings]) -> tuple[Timeline, Floats]:
    """The timeline split where objects come and go, with a sample for each sighting; and each one's fits to samples."""
    if not any(map(len, objects)):
        return timeline, np.full((len(objects), len(timeline.samples)), UNSEEN)
    seen = Sightings.joined(objects)
    runs = Sightings.joined([each.appearances() for each in objects])
    split = split_shots(timeline, np.tile(runs.video, 2), np.append(runs.start, runs.end))
    sighting, shot = shots_showing(split, seen)
    shown = within(split, shot, seen.at[sighting])

    # A part of a shot that lost the sample which stood for it gets another, at a sighting if it has one.
    bare = np.flatnonzero((split.at < split.start) | (split.at >= split.end))
    at, preferred = split.at.copy(), split.at.copy()
    preferred[shot] = shown
    at[bare] = stand_in = within(split, bare, preferred[bare])

    # New samples borrow the vector of the nearest whole frame.
    old_video = np.repeat(timeline.video, np.diff(timeline.first_sample))
    old, whole = moment_in(old_video, timeline.time), np.flatnonzero(timeline.samples["crop"][:, 2] == 0)
    time = np.concatenate([timeline.time, stand_in, shown])
    clock = moment_in(np.concatenate([old_video, split.video[bare], split.video[shot]]), time)
    lender = whole[np.searchsorted((old[whole][1:] + old[whole][:-1]) / 2, clock[len(old) :])]
    source = np.append(np.arange(len(old)), lender)
    samples, boxed = timeline.samples.take(source).astype(BOXED), slice(len(time) - len(shot), None)
    samples["borrowed"][len(old) :] = True
    samples["crop"][boxed] = seen.box[sighting]

    owner = np.repeat(np.arange(len(objects)), [len(each) for each in objects])[sighting]
    fits = np.full((len(objects), len(time)), UNSEEN)
    # A box is exact only at its own keyframe.
    fits[owner, np.arange(len(time))[boxed]] = fit_for(seen.score[sighting]) - 0.01 * (shown != seen.at[sighting])
    order = np.argsort(clock, kind="stable")
    first_sample = np.searchsorted(clock[order], moment_in(split.video, split.start) - 1e-4)
    split = replace(split, at=at, first_sample=np.append(first_sample, len(time)), time=time[order])
    return replace(split, samples=samples.take(order), vector=timeline.vector[source[order]]), fits[:, order]


def sighted_within(timeline: Timeline, seen: Sightings, within: Flags) -> Sightings:
    """Those that lie in none but those shots."""
    sighting, shot = shots_showing(timeline, seen)
    return seen[~np.isin(np.arange(len(seen)), sighting[~within[shot]])]


def seen_relevance(timeline: Timeline, name: str, fits: Floats, allowed: Flags, within: Flags) -> Relevance:
    of_samples = fits.astype(np.float32)
    of_shots = np.maximum.reduceat(of_samples, timeline.first_sample[:-1])
    seen = of_shots > UNSEEN
    return Relevance(name, of_samples, of_shots, LOWEST_BAR, seen & allowed, int((seen & within & ~allowed).sum()))
