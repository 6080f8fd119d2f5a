"""Split a video into time ranges by reading its packets, without decoding."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from skimreel.errors import FileError
from skimreel.media.picture import Geometry
from skimreel.media.source import Source

UNIT_SECONDS = 60
PACKET = np.dtype([("tick", "i8"), ("size", "i8"), ("key", "?"), ("shown", "?")])


@dataclass(frozen=True)
class Unit:
    """About a minute of a video, from a keyframe: all that a worker needs to index it."""

    path: Path
    geometry: Geometry
    time_base: Fraction
    start: int
    end: int
    packets: NDArray[np.void]  # of PACKET, in decoding order
    digest: bytes  # of all that the unit's index depends on


def read_units(source: Source) -> Iterator[Unit]:
    geometry, span = source.geometry, source.ticks(UNIT_SECONDS)
    setup = repr((geometry, source.time_base, source.origin, source.video.codec_context.extradata)).encode()
    rows: list[tuple[int, int, bool, bool]] = []
    digest = xxhash.xxh3_128(setup)
    end = last_key = 0
    frame_ticks = max(1, source.ticks(float(1 / source.rate)))

    def finish(until: int) -> Iterator[Unit]:
        packets = np.array(rows, PACKET)
        packets["shown"] &= packets["tick"] >= rows[0][0]
        if packets["shown"].any():
            start = int(packets["tick"][packets["shown"]].min())
            digest.update(packets.tobytes() + str(until).encode())
            yield Unit(source.path, geometry, source.time_base, start, until, packets, digest.digest())

    for packet in source.packets(0, sound=True):
        if packet.stream is source.video:
            tick, key = source.tick_of(packet), packet.is_keyframe
            if tick is None or not (rows or key):
                continue
            if key and rows:
                if tick < last_key:
                    raise FileError(source.path, "its timestamps jump back, as in recordings joined byte by byte")
                if tick // span > max(0, rows[0][0]) // span:
                    yield from finish(tick)
                    rows, digest = [], xxhash.xxh3_128(setup)
            last_key = tick if key else last_key
            shown = tick >= 0 and not packet.is_discard
            if shown:
                end = max(end, tick + (packet.duration or frame_ticks))
            rows.append((tick, packet.size, key, shown))
            source.damaged |= packet.is_corrupt
        digest.update(packet)
    if not end:
        raise FileError(source.path, "its video has no timestamps or no keyframes")
    yield from finish(end)
