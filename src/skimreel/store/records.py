"""The records that the store takes and gives. The array types are part of the stored format."""

import os
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skimreel.base.clocks import Began
from skimreel.encoders.model import SIGLIP, WIDTH
from skimreel.moments import Moment

# Raise the sampler's number with any change to decoding, shots, crops or the concept bank that should redo indexes.
RECIPE = f"{SIGLIP.name}_sampler-1"


class Join(IntEnum):
    """How a shot follows the one before."""

    SMOOTH = 0  # surely without a cut
    UNSURE = 1
    CUT = 2  # likely, and near the shot's start; only decoding tells where


# Times are ticks from the unit's start.
SHOT = np.dtype(
    [
        ("start", "<i8"),
        ("at", "<i8"),  # the sample that stands for the shot
        ("join", "u1"),
        ("thumbnail", "<u4"),
        ("motion", "<f4"),  # the share of the picture that changes between samples
        ("loudness", "<f4"),  # dB of full scale
        ("sharpness", "<f4"),
        ("light", "<f4"),  # the brightest parts' level, of 255
        ("contrast", "<f4"),  # the standard deviation of levels
    ]
)
SAMPLE = np.dtype(
    [
        ("tick", "<i8"),
        ("vector", "<u4"),  # counted from the unit's first
        ("borrowed", "?"),  # the vector is of another frame that looks the same
        ("crop", "<f2", 4),  # x, y, width and height as shares of the picture's; zeros for the whole
    ]
)
VECTOR = np.dtype([("levels", "i1", WIDTH), ("step", "<f4"), ("usual", "<f4")])
# A frame whose regions are indexed, and the stretch that it stands for: from `start` until the next one's.
KEYFRAME = np.dtype(
    [
        ("start", "<i8"),
        ("tick", "<i8"),
        ("join", "u1"),
        ("width", "<u2"),  # of the picture in which regions were found, as is the next
        ("height", "<u2"),
        ("norm", "<f4"),  # of its word counts
    ]
)
# A region's ellipse in its keyframe. objects/places.py gives the units.
PLACE = np.dtype([("centre", "<u2", 2), ("size", "u1"), ("turn", "u1"), ("stretch", "i1", 2), ("reach", "u1")])
REGION = np.dtype([("word", "<u4"), ("code", "<u8"), ("place", PLACE)])  # of a tracked object's side


@dataclass(frozen=True)
class UnitIndex:
    """All that is kept of one unit of work."""

    digest: bytes
    start: int
    end: int
    shots: NDArray[np.void]
    samples: NDArray[np.void]
    vectors: NDArray[np.void]
    thumbnails: list[bytes]
    damaged: bool


class Stamp(NamedTuple):
    """What the file system says of a file."""

    size: int
    modified: int
    changed: int  # also moves when a program sets `modified` back
    inode: str  # may not fit a signed 64-bit integer

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns, str(status.st_ino))

    def untouched_since(self, earlier: "Stamp") -> bool:
        # Without the inode: memory cards and network drives number their files anew when mounted.
        return self[:3] == earlier[:3]


@dataclass(frozen=True)
class Video:
    """A video at one of its locations."""

    id: int
    path: Path
    stamp: Stamp
    width: int
    height: int
    seconds: float
    tick_seconds: float
    complete: bool
    reel: bool  # skimreel made it
    fingerprint: bytes
    revision: int  # rises with each change to its index
    sound: str | None = None  # its tracks, between commas; None until its header is read
    recorded: str | None = None  # its time tag
    sidecars: str = ""  # the names, sizes and times of the subtitle files that were read
    heard: bool = False  # all of it is transcribed
    worded: bool = False  # it has lines, from any source
    began: Began | None = None  # set where the other chapters of its recording are known

    def timed(self, moment: Moment) -> Moment:
        """With its time of day."""
        time, source = self.began.after(moment.start) if self.began else (None, None)
        return replace(moment, recorded=time, recorded_from=source)
