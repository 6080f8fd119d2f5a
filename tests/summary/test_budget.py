"""Invariants of summaries, on simulated indexes with known cuts."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from skimreel.store.records import SAMPLE, SHOT, Join, Stamp, Video
from skimreel.store.timeline import Timeline
from skimreel.summary.budget import fill
from skimreel.summary.relevance import lapses_in
from skimreel.summary.spans import Framer, Pick


def simulate(scenes):
    """A video of scenes that last so long, sampled each 2 s, with each cut guessed to lie midway."""
    *cuts, end = np.cumsum(scenes).round(1).tolist()
    time = np.arange(0, end, 2.0)
    shots, each = np.zeros(len(time), SHOT), np.arange(len(time))
    shots["join"] = np.where(np.diff(np.searchsorted(cuts, time, "right"), prepend=0), Join.CUT, Join.SMOOTH)
    start = np.maximum(time - 1, 0)
    video = Video(1, Path("a.mp4"), Stamp(0, 0, 0, ""), 16, 9, end, 0.001, True, False, b"", 0)
    spans = 0 * each, start, np.append(start[1:], end), time, each > 0, np.arange(len(time) + 1)
    return Timeline([video], shots, *spans, np.zeros(len(time), SAMPLE), time, each, each, shots), cuts, end


@settings(max_examples=400)
@given(
    st.lists(st.integers(21, 150).map(lambda tenths: tenths / 10), min_size=1, max_size=12),
    st.floats(0.05, 1),
    st.integers(0, 3),
    st.randoms(use_true_random=False),
)
def test_a_summary_fits_its_length_in_order_without_flashes(scenes, share, wishes, chance):
    timeline, cuts, end = simulate(scenes)
    order = chance.sample(range(len(timeline.shots)), len(timeline.shots))
    wishes = min(wishes, len(order))
    seconds = min(end, max(share * end, 2 * wishes, 2))
    picks = [
        Pick(shot, shot, shot, 1, "match", f"wish {n}", True) if n < wishes else Pick(shot, shot, shot, 0.5, "context")
        for n, shot in enumerate(order)
    ]
    framer = Framer(
        timeline,
        np.ones(len(order), bool),
        lambda windows: [[cut for cut in cuts if first - 0.01 <= cut <= last + 0.01] for _, first, last in windows],
    )
    spans = fill(framer, iter(picks), seconds)

    assert seconds - 2.01 <= sum(span.seconds for span in spans) <= seconds + 1e-3
    assert 0 <= spans[0].start < spans[-1].end <= end
    assert all(a.end <= b.start for a, b in pairwise(spans))
    if seconds >= 2 * wishes:
        assert {span.pick.query for span in spans} >= {pick.query for pick in picks[:wishes]}
    for span in spans:
        assert span.seconds >= 1.999 or span.pick.needed
        assert not any(span.start + 0.001 < cut < span.end - 0.001 for cut in cuts)


def test_two_frames_without_the_thing_part_its_visits_and_one_does_not():
    timeline, *_ = simulate([24.0])
    pairs = slice(None, None, 2)
    by_shot = {name: vars(timeline)[name][pairs] for name in ("shots", "video", "start", "at", "continues")}
    timeline = replace(timeline, **by_shot, end=timeline.end[1::2], first_sample=timeline.first_sample[pairs])
    showing = np.array([1, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1], bool)
    assert lapses_in(timeline, showing, np.ones(6, bool)) == {3: (10, 12)}
