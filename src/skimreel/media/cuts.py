"""Find exact cuts by decoding every frame of short windows."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from av.video.reformatter import VideoReformatter

from skimreel.media.compare import SKETCH_SIZE, Sketch
from skimreel.media.source import Source

NEIGHBOURS = 4  # frames on each side against which a jump is judged: more than a run of repeated frames
JUMP = 2.5  # how many times its neighbours' change makes a cut
LEAST_CHANGE = 3.0  # mean levels of 255
UNRELATED = 0.6  # the distance that is a cut however much its neighbours change


def cuts_among(sketches: Sequence[Sketch]) -> list[int]:
    """The numbers of the frames that begin a new shot."""
    changes = [change_between(a, b) for a, b in pairwise(sketches)]
    padded = np.pad(changes, NEIGHBOURS)
    cuts = []
    for number, change in enumerate(changes):
        around = np.delete(padded[number : number + 2 * NEIGHBOURS + 1], NEIGHBOURS).max()
        if change >= LEAST_CHANGE and (
            change >= JUMP * around or sketches[number].distance(sketches[number + 1]) >= UNRELATED
        ):
            cuts.append(number + 1)
    # A photographer's flash leaves the scene and returns to it.
    flashes = [
        range(first, back + 1)
        for first in cuts
        for back in cuts
        if 0 < back - first <= NEIGHBOURS
        and JUMP * change_between(sketches[first - 1], sketches[back]) < changes[first - 1]
    ]
    return [cut for cut in cuts if not any(cut in flash for flash in flashes)]


def change_between(a: Sketch, b: Sketch) -> float:
    return float(b.departure(a).mean())


def find_cuts(path: Path, start: float, end: float) -> list[float]:
    """The times of the cuts from `start` to `end`, and perhaps some just outside."""
    with Source(path, rough=True) as source:
        scaler = VideoReformatter()
        slack = float((NEIGHBOURS + 1) / source.rate)
        frames = source.frames(max(0, start - slack), end + slack)
        # As stored, since a cut is a cut whichever way up.
        small = ((time, scaler.reformat(frame, *SKETCH_SIZE, "rgb24", interpolation="AREA")) for time, frame in frames)
        seen = [(time, Sketch(frame.to_ndarray())) for time, frame in small]
    return [seen[number][0] for number in cuts_among([sketch for _, sketch in seen])]
