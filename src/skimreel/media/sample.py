"""Decode chosen frames, and as little else as the codec allows."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from skimreel.base.errors import FileError
from skimreel.media.compare import shrink
from skimreel.media.packets import Unit
from skimreel.media.picture import Fitter, Picture, even
from skimreel.media.source import TOLERANCE, Source

# Limits on the long and short side: for comparing, for the model, for cutting crops from, and that of heavy frames.
SMALL, MEDIUM, LARGE, HEAVY = (480, 360), (640, 480), (1920, 1440), (1440, 1080)
LIGHT = 3_500_000  # bytes, as in 8-bit 1080p: a minute's samples of such frames can be held as they are
LAST_FRAME = 1.0  # seconds


class Sizes(NamedTuple):
    """One frame. The larger pictures are made when asked for, since few are."""

    small: Picture
    medium: Callable[[], Picture]
    large: Callable[[], Picture]


def read_sizes(source: Source, unit: Unit, chosen: NDArray[np.intp]) -> Iterator[tuple[int, Sizes]]:
    """As `read_pictures` does."""
    small, medium, large, heavy = (
        Fitter(unit.geometry, unit.geometry.within(*limits), "rgb24") for limits in (SMALL, MEDIUM, LARGE, HEAVY)
    )
    for tick, frame in _chosen_frames(source, unit, chosen):
        if sum(plane.buffer_size for plane in frame.planes) <= LIGHT:
            yield tick, Sizes(small.picture(frame), partial(medium.picture, frame), partial(large.picture, frame))
        else:
            picture = heavy.picture(frame)
            yield tick, Sizes(shrink(picture, *small.size), partial(shrink, picture, *medium.size), picture.view)


def read_pictures(
    source: Source, unit: Unit, chosen: NDArray[np.intp], limits: tuple[int, int]
) -> Iterator[tuple[int, Picture]]:
    """The tick and picture of each chosen packet, or of the next frame that decodes, in time order."""
    fitter = Fitter(unit.geometry, unit.geometry.within(*limits), "rgb24")
    return ((tick, fitter.picture(frame)) for tick, frame in _chosen_frames(source, unit, chosen))


def _chosen_frames(source: Source, unit: Unit, chosen: NDArray[np.intp]) -> Iterator[tuple[int, av.VideoFrame]]:
    owed = deque(np.unique(unit.packets["tick"][chosen]).tolist())
    for tick, frame in _decode_sparsely(source, unit, chosen):
        if not owed or tick > owed[0]:
            break
        if tick == owed[0]:
            yield owed.popleft(), frame
    if not owed:
        return
    # Damage, or keyframes that don't stand alone: decode the rest as a player would.
    for time, frame in source.frames(source.seconds(owed[0]), source.seconds(unit.end)):
        tick = source.ticks(time)
        if owed and tick >= owed[0]:
            owed = deque(later for later in owed if later > tick)
            yield tick, frame


def _decode_sparsely(source: Source, unit: Unit, chosen: NDArray[np.intp]) -> Iterator[tuple[int, av.VideoFrame]]:
    ticks = unit.packets["tick"]
    groups = np.cumsum(unit.packets["key"])[: chosen.max() + 1].tolist()
    last_needed = {groups[index]: index for index in np.sort(chosen).tolist()}
    wanted = set(ticks[chosen].tolist())

    timed = (packet for packet in source.packets(int(ticks[0])) if source.tick_of(packet) is not None)
    packets = dropwhile(lambda packet: not packet.is_keyframe or source.tick_of(packet) != ticks[0], timed)
    for index, (group, packet) in enumerate(zip(groups, packets, strict=False)):
        last = last_needed.get(group, -1)
        if index > last:
            continue
        frames = source.decode(packet, needed=int(ticks[index]) in wanted)
        for frame in chain(frames, source.decode(None) if index == last else ()):
            if (tick := source.tick_of(frame)) is not None:
                yield tick, frame


def read_squares(path: Path, times: Sequence[float], side: int) -> NDArray[np.uint8]:
    """The middle square of the picture on screen at each of those times, which are in order."""
    with Source(path) as source:
        geometry = source.geometry
        scale = side / min(geometry.width, geometry.height)
        width, height = even(geometry.width * scale), even(geometry.height * scale)
        fitter, top, left = Fitter(geometry, (width, height), "rgb24"), (height - side) // 2, (width - side) // 2
        frames, squares = source.frames(times[0]), []
        if (shown := next(frames, None)) is None:
            raise FileError(path, f"has no picture at {times[0]:g} s")
        coming = next(frames, None)
        for time in times:
            while coming and coming[0] <= time + TOLERANCE:
                shown, coming = coming, next(frames, None)
            squares.append(fitter.picture(shown[1])[top : top + side, left : left + side])
    return np.array(squares)


def read_frame(path: Path, seconds: float) -> Picture:
    with Source(path, decoder_threads=2) as source:
        geometry = source.geometry
        if 0 <= seconds < math.inf:
            # The last packet may not say how long it lasts.
            if source.ends_before(seconds - (seconds <= source.stated_seconds) * LAST_FRAME):
                raise FileError(path, f"has no picture at {seconds:g} s: it ends before that")
            for _, frame in source.frames(seconds):
                return Fitter(geometry, (geometry.width, geometry.height), "rgb24").picture(frame)
    raise FileError(path, f"has no picture at {seconds:g} s")
