"""Track one stretch of a video, and describe each appearance of a moving thing in it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path

import cv2
import numpy as np

from skimreel.base.arrays import Reals
from skimreel.base.workers import ahead, opencv_threads
from skimreel.encoders.concepts import name_of
from skimreel.encoders.siglip import embed_picture
from skimreel.indexing.shots import thumbnail
from skimreel.media.compare import Pixels, Sketch
from skimreel.media.cuts import cuts_among
from skimreel.media.jpeg import jpeg
from skimreel.media.picture import Fitter
from skimreel.media.source import TOLERANCE, Source
from skimreel.objects.method import Method
from skimreel.objects.motion.bodies import Body, bodies
from skimreel.objects.motion.rejoin import regions_of
from skimreel.objects.motion.sides import around, cut_out, side_frames
from skimreel.objects.motion.tracker import Tracker, detected
from skimreel.store.tracked import Found, Stretch, pack_tracks

WORKING_SIZE = 854, 480
FASTEST = 32  # frames a second; of more, some are passed over
KEPT_EVERY = 5  # frames; their pictures wait until the bodies are known
SIDE_QUALITY = 90

Kept = dict[int, Pixels]


def pictures(source: Source, start: int, stop: int) -> Iterator[tuple[int, Pixels]]:
    """With the frame at `stop`, which the next stretch begins with, so that a cut between the two is seen."""
    fitter, due = Fitter(source.geometry, source.geometry.within(*WORKING_SIZE), "rgb24"), -np.inf
    frames = source.frames(source.seconds(start), source.seconds(stop) + 2 * TOLERANCE)
    for shown, following in pairwise(chain(frames, [None])):
        if shown and (shown[0] >= due or not following):
            due = shown[0] + 1 / FASTEST
            yield source.ticks(shown[0]), fitter.picture(shown[1])


def tracked(source: Source, start: int, stop: int, method: Method) -> tuple[Tracker, list[int], list[int], Kept]:
    """The tracks, each frame's tick, the frames that begin shots, and some frames' pictures."""
    tracker, ticks, sketches, kept = Tracker(method), list[int](), list[Sketch](), Kept()

    def runs() -> Iterator[tuple[list[Pixels], Reals]]:
        frames = pictures(source, start, stop)
        while run := list(islice(frames, method.detect_every)):
            for tick, picture in run:
                if len(ticks) % KEPT_EVERY == 0:
                    kept[len(ticks)] = picture
                ticks.append(tick)
                sketches.append(Sketch(picture))
            greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for _, picture in run]
            yield greys, detected(greys[0])

    with closing(ahead(runs())) as made:
        for greys, regions in made:
            for grey, own in zip_longest(greys, [regions]):
                tracker.add(grey, own)
    return tracker, ticks, cuts_among(sketches), kept


def track_stretch(path: Path, stretch: Stretch, method: Method, threads: int = 1) -> tuple[list[int], list[Found]]:
    """The ticks of its cuts, and what appears in it. More `threads` are for optical flow, where cores are spare."""
    with Source(path) as source, opencv_threads(threads):
        tracker, ticks, cuts, kept = tracked(source, stretch.start, stretch.stop, method)
        size = source.geometry.within(*WORKING_SIZE)
    with ThreadPoolExecutor(2) as pair:
        found = [body for shot in pairwise([0, *cuts, len(ticks)]) for body in bodies(tracker, *shot, size, pair.map)]
        shown = [body for body in found if np.isin(body.frames, list(kept)).any()]
        described = list(pair.map(lambda body: describe(body, tracker, kept, ticks, size), shown))
    return [ticks[cut] for cut in cuts], sorted(described, key=lambda each: -each.weight)


def describe(body: Body, tracker: Tracker, kept: Kept, ticks: list[int], size: tuple[int, int]) -> Found:
    sides = []
    for own in side_frames(body, list(kept)):
        frame = int(body.frames[own])
        side = cut_out(kept[frame], body.points[:, own], tracker.points(frame, frame + 1)[1][:, 0])
        sides.append((jpeg(side, SIDE_QUALITY), regions_of(side)))
    counts = (~np.isnan(body.points[..., 0])).sum(axis=0)
    extents = np.nanmax(body.points, axis=0) - np.nanmin(body.points, axis=0)
    # Not simply the frame with most tracks, in which it has often met something else.
    unusual = np.abs(np.log((extents + 1) / np.median(extents + 1, axis=0))).sum(axis=1)
    best = int(np.argmax(counts * np.exp(-2 * unusual) * np.isin(body.frames, list(kept))))
    crop = around(kept[int(body.frames[best])], body.points[:, best], 8 + 0.15 * extents[best].max())[0]
    # Large, rich in tracks and on the move.
    prominence = np.sqrt((extents / size).prod(axis=1) ** 0.5 * np.minimum(counts / 100, 1)).mean() * body.moving
    own_ticks = np.array(ticks)[body.frames]
    stop = [*ticks, 2 * ticks[-1] - ticks[-2]][body.frames[-1] + 1]
    tracks, name = pack_tracks(own_ticks, (body.points + 0.5) / size), name_of(embed_picture(crop))
    return Found(int(own_ticks[0]), stop, float(prominence), name, jpeg(thumbnail(crop)), tracks, sides)
