"""A summary as an MP4, with a chapter for each moment."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from skimreel.errors import SkimreelError
from skimreel.moments import Moment
from skimreel.progress import Listener
from skimreel.text import printable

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
    render(moments, titles, path, resolution, listener, paint, rate)
