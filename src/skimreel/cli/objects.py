"""The commands that discover and find objects."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skimreel.base.errors import SkimreelError
from skimreel.base.times import clock, parse_time
from skimreel.cli import show
from skimreel.cli.deliver import Delivery
from skimreel.cli.options import (
    AnyPaths,
    Clips,
    Everything,
    Folder,
    Force,
    Fps,
    Json,
    Limit,
    Outputs,
    Pad,
    Preset,
    Resolution,
    Since,
    Until,
    opened,
)
from skimreel.cli.terminal import QUIET_SECONDS, notice
from skimreel.export.reel import DEFAULT_RESOLUTION

if TYPE_CHECKING:
    from skimreel import TrackedObject


def find(
    paths: AnyPaths = None,
    image: Annotated[str | None, Option("--image", metavar="FILE", help="A picture of the object.")] = None,
    video: Annotated[str | None, Option("--from", metavar="VIDEO", help="A video that shows the object...")] = None,
    at: Annotated[str | None, Option("--at", metavar="TIME", help="...at this time, like 75 or 1:15.")] = None,
    number: Annotated[str | None, Option("--object", metavar="ID", help="An object that `objects` listed.")] = None,
    box: Annotated[
        str | None, Option("--box", metavar="X,Y,W,H", help="Where it is, in pixels. Default: the whole picture.")
    ] = None,
    no_track: Annotated[
        bool, Option("--no-track", help="Look only for what the box shows, not its other sides.")
    ] = False,
    limit: Limit = 10,
    everything: Everything = False,
    since: Since = None,
    until: Until = None,
    preset: Preset = "default",
    outputs: Outputs = None,
    force: Force = False,
    resolution: Resolution = DEFAULT_RESOLUTION,
    fps: Fps = None,
    pad: Pad = 0,
    clips: Clips = None,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """List the moments that show one particular object, best first."""
    with opened(folder, json) as library:
        if [image, video, number].count(None) != 2:
            raise SkimreelError("Say what to find, with just one of --image FILE, --from VIDEO and --object ID.")
        if (video is None) != (at is None):
            raise SkimreelError("--from VIDEO and --at TIME go together.")
        if number is not None and box is not None:
            raise SkimreelError("--box goes with --image or --from, not with --object.")
        within = None if box is None else parse_box(box)
        delivery = Delivery(outputs or [], json, force, resolution, fps, pad, clips)
        delivery.check(library, [*(paths or ()), *([video] if video else ())])
        picture = image if video is None else library.frame(video, parse_time(str(at)))
        most = None if everything else limit
        found = library.find(
            picture,
            within,
            paths or None,
            most,
            object=number,
            track=not no_track,
            since=since,
            until=until,
            preset=preset,
        )
        delivery.matches(found, "The object was not found. One that is small or has little detail is easily missed.")


def parse_box(text: str) -> list[float]:
    try:
        x, y, width, height = map(float, text.replace(",", " ").split())
    except ValueError:
        raise SkimreelError(f"Bad box {text!r}: write x, y, width and height in pixels, like 120,80,200,150.") from None
    return [x, y, width, height]


def objects(
    video: Annotated[str, Argument(metavar="VIDEO")],
    start: Annotated[str | None, Option("--start", metavar="TIME", help="Track from here, like 75 or 1:15.")] = None,
    end: Annotated[str | None, Option("--end", metavar="TIME", help="Track until here.")] = None,
    limit: Annotated[int | None, Option("-n", metavar="COUNT", help="How many to show. Default: all.")] = None,
    preset: Preset = "default",
    outputs: Annotated[
        list[Path] | None,
        Option("-o", "--output", metavar="FILE", readable=False, help="A contact sheet (.png), or the tracks (.mp4)."),
    ] = None,
    force: Force = False,
    resolution: Resolution = DEFAULT_RESOLUTION,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """List the things that move in a video, most significant first."""
    from skimreel.calls.things import SUFFIXES

    began = time.monotonic()

    def tell(thing: "TrackedObject") -> None:
        if time.monotonic() - began > QUIET_SECONDS and thing.seconds >= 1:
            notice(f"Found {thing.id} ({thing.name}?) from {clock(thing.spans[0][0])} to {clock(thing.spans[-1][1])}")

    with opened(folder, json) as library:
        first, last = (None if each is None else parse_time(each) for each in (start, end))
        library.check_outputs(outputs or [], video, force, SUFFIXES)
        things = library.objects(video, first, last, limit=limit, on_found=tell, preset=preset)
        if not things:
            notice("Nothing moves against the background.")
        elif not json:
            show.objects_table(things)
        written = Delivery(outputs or [], json, force).write(lambda path: things.save(path, force, resolution))
    if json:
        show.json({"objects": [show.object_fields(each) for each in things], "total": things.total} | written)
