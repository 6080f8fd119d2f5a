"""A summary as an MP4, with a chapter for each moment."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from skimreel.base import isolation
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.progress import Listener, Progress
from skimreel.base.text import printable
from skimreel.moments import Moment

if TYPE_CHECKING:
    from skimreel.media.render import Paint

DEFAULT_RESOLUTION = 1080
RESOLUTIONS = range(144, 4321)


def write_reel(
    moments: Sequence[Moment],
    path: Path,
    resolution: int,
    listener: Listener,
    paint: "Paint | None" = None,
    rate: Fraction | None = None,
) -> None:
    from skimreel.media.render import render

    if resolution not in RESOLUTIONS:
        raise SkimreelError(f"Bad resolution {resolution}: it must be from {RESOLUTIONS[0]} to {RESOLUTIONS[-1]}.")
    # No file names or source times: a reel is for passing on.
    titles = [f"{number}. {printable(moment.label)[:60]}" for number, moment in enumerate(moments, 1)]
    if paint:
        return render(moments, titles, path, resolution, rate, listener, paint)
    placed, reached = [replace(each, video=each.video.absolute()) for each in moments], [0.0]

    def tell(progress: Progress) -> None:
        reached.append(progress.done)
        listener(progress)

    try:
        isolation.isolated(path, render, placed, titles, path.absolute(), resolution, rate, listener=tell)
    except FileError as error:
        if error.path != path:
            raise
        # A crash: name the video that was in hand.
        number = bisect(list(accumulate(each.seconds for each in moments)), reached[-1] + 0.3)
        raise FileError(moments[min(number, len(moments) - 1)].video, error.cause) from None
