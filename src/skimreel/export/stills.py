"""What the storyboard and the contact sheet both show: each moment's best frame, and its place in the footage."""

from collections.abc import Sequence

import cv2

from skimreel.base.errors import SkimreelError
from skimreel.base.progress import Listener, Progress
from skimreel.base.text import count, printable
from skimreel.base.times import clock
from skimreel.base.workers import local_workers
from skimreel.media.picture import Picture
from skimreel.media.sample import read_frame
from skimreel.moments import Footage, Moment

MOST = 1000
COLOURS = {"match": (245, 166, 35), "context": (96, 150, 220), "weak": (150, 150, 158)}


def still(moment: Moment, side: int) -> Picture:
    """With its box, and at most `side` pixels wide and high."""
    picture = read_frame(moment.video, min(moment.at, max(moment.start, moment.end - 0.05)))
    scale = min(1, side / max(picture.shape[:2]))
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    small: Picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype("u1")
    if moment.box:
        cv2.rectangle(small, [round(min(abs(each), 1e6) * scale) for each in moment.box], COLOURS["match"], 2)
    return small


def stills(moments: Sequence[Moment], side: int, listener: Listener) -> list[Picture]:
    if len(moments) > MOST:
        raise SkimreelError(
            f"A storyboard or contact sheet holds {MOST} moments at most, and there are {len(moments)}."
        )
    pictures = []
    with local_workers() as workers:
        for picture in workers.map(lambda moment: still(moment, side), moments):
            pictures.append(picture)
            listener(Progress("Reading frames", len(pictures), len(moments), "frames"))
    return pictures


def heading(moments: Sequence[Moment], footage: Sequence[Footage]) -> str:
    total = sum(each.seconds for each in footage)
    counted = f"{count(len(moments), 'moment')}, {clock(sum(each.seconds for each in moments))}"
    return counted + f" of {clock(total)}" * bool(total)


def whereabouts(moment: Moment) -> str:
    """With the file's name, but never its folder."""
    return f"{clock(moment.start, 1)} to {clock(moment.end, 1)}, {printable(moment.video.name)}"
