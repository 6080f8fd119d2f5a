"""Split a video into time ranges by reading its packets, without decoding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from skimreel.base.errors import FileError
from skimreel.media.picture import Geometry
from skimreel.media.source import Source

UNIT_SECONDS = 60
# Units read by one task, so that work starts at once and a long file is never held whole.
FIRST_SCAN, SCAN_UNITS = 2, 10
RUN_UP = 10  # seconds; after a seek, sound and pictures take a while to interleave as they do from the start
LONGEST_DAYS = 31
TOO_LONG = f"it lasts over {LONGEST_DAYS} days, which is the limit, or its timestamps are damaged"
CHANGED = "it changed while it was being indexed; try again"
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
    last: bool = False

    @property
    def seconds(self) -> float:
        return float((self.end - self.start) * self.time_base)


def scan(path: Path, geometry: Geometry | None, after: int | None) -> tuple[list[Unit], bool]:
    """The next few units, from the end of an earlier one, and whether damage was met."""
    with Source(path) as source:
        source.geometry = geometry or source.geometry
        return list(islice(read_units(source, after), FIRST_SCAN if after is None else SCAN_UNITS)), source.damaged


def read_units(source: Source, after: int | None = None) -> Iterator[Unit]:
    geometry, span = source.geometry, source.ticks(UNIT_SECONDS)
    setup = repr((geometry, source.time_base, source.origin, source.video.codec_context.extradata)).encode()
    rows: list[tuple[int, int, bool, bool]] = []
    digest = xxhash.xxh3_128(setup)
    end = last_key = 0
    frame_ticks, longest = max(1, source.ticks(float(1 / source.rate))), source.ticks(LONGEST_DAYS * 86_400)
    # A transport stream flags a packet wherever its counter skips, as it does between recordings that were joined.
    flags_damage = source.container.format.name != "mpegts"

    held: list[Unit] = []  # until a picture follows: an edit list may hide all the rest

    def finish(until: int) -> Iterator[Unit]:
        packets = np.array(rows, PACKET)
        packets["shown"] &= packets["tick"] >= rows[0][0]
        if packets["shown"].any():
            start = int(packets["tick"][packets["shown"]].min())
            digest.update(packets.tobytes() + str(until).encode())
            yield Unit(source.path, geometry, source.time_base, start, until, packets, digest.digest())

    packets = source.packets(0 if after is None else after - source.ticks(RUN_UP), sound=True)
    if after is not None:
        packets = dropwhile(
            lambda each: not (each.stream is source.video and each.is_keyframe and source.tick_of(each) == after),
            packets,
        )
    for packet in packets:
        if packet.stream is source.video:
            tick, key = source.tick_of(packet), packet.is_keyframe
            if tick is None or not (rows or key):
                continue
            if key and rows:
                if tick < last_key:
                    raise FileError(source.path, "its timestamps jump back, as in recordings joined byte by byte")
                if tick // span > max(0, rows[0][0]) // span and tick <= longest:
                    held += finish(tick)
                    rows, digest = [], xxhash.xxh3_128(setup)
            last_key = tick if key else last_key
            shown = tick >= 0 and not packet.is_discard
            if shown and (end := max(end, tick + (packet.duration or frame_ticks))) > longest:
                raise FileError(source.path, TOO_LONG)
            while shown and held:
                yield held.pop()
            rows.append((tick, packet.size, key, shown))
            source.damaged |= flags_damage and packet.is_corrupt
        digest.update(packet)
    if not end:
        raise FileError(source.path, "its video has no timestamps or no keyframes" if after is None else CHANGED)
    yield from (replace(unit, last=True) for unit in held or finish(end))
