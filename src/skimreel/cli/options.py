"""The options that commands share, and the library that they open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skimreel.base.errors import SkimreelError
from skimreel.base.text import listed
from skimreel.cli import show
from skimreel.cli.terminal import attended
from skimreel.export.reel import RESOLUTIONS
from skimreel.export.target import SUFFIXES

if TYPE_CHECKING:
    from skimreel import Library

# Paths are taken as text: the library names a bad one and goes on, where the parser would refuse the whole batch.
Paths = Annotated[list[str], Argument(metavar="PATH...", help="Video files and folders.")]
AnyPaths = Annotated[list[str] | None, Argument(metavar="[PATH...]", help="Default: the whole library.")]
Limit = Annotated[int, Option("-n", metavar="COUNT", help="How many moments to show.")]
Everything = Annotated[bool, Option("--all", help="Show every moment.")]
Preset = Annotated[str, Option("--preset", metavar="NAME", help="paper: the method as it was published.")]
Folder = Annotated[
    str | None,
    Option(
        "--library", metavar="FOLDER", help="Where indexes are kept. Default: SKIMREEL_LIBRARY, or your data folder."
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Outputs = Annotated[
    list[Path] | None,
    Option("-o", "--output", metavar="FILE", readable=False, help=f"Write {listed(SUFFIXES)}. Repeatable."),
]
Fps = Annotated[str | None, Option("--fps", metavar="RATE", help="Of a reel or timeline. Default: the sources'.")]
Pad = Annotated[float, Option("--pad", metavar="SECONDS", help="Lengthen each written moment at both ends.")]
Clips = Annotated[
    Path | None, Option("--clips", metavar="FOLDER", readable=False, help="Write an .mp4 for each moment.")
]
Force = Annotated[bool, Option("--force", help="Replace an output that exists. Never a source video.")]
Unwanted = Annotated[list[str] | None, Option("--not", metavar="TEXT", help="Leave out shots of this. Repeatable.")]
Speech = Annotated[bool, Option("--speech", help="Also transcribe what is said. Subtitles are always read.")]
Language = Annotated[
    str | None, Option("--language", metavar="CODE", help="Of the speech, like de. Default: detected.")
]
Since = Annotated[
    str | None, Option("--since", metavar="WHEN", help='Recorded from 2026-05-01, "2026-05-01 18:30" or each 18:30.')
]
Until = Annotated[str | None, Option("--until", metavar="WHEN", help="Recorded until then. A date includes its day.")]
Resolution = Annotated[
    int, Option(min=RESOLUTIONS[0], max=RESOLUTIONS[-1], metavar="LINES", help="The reel's short side, at most.")
]


@contextmanager
def opened(folder: str | None, json: bool) -> Iterator["Library"]:
    from skimreel import Library

    try:
        with attended() as listener:
            yield Library(folder, progress=listener)
    except SkimreelError as error:
        if json:
            show.json({"error": str(error)})
        raise
