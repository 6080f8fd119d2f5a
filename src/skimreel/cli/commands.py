"""The commands and their options."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import SUFFIXES, resolve
from skimreel.base.text import count, printable, quoted
from skimreel.cli import show
from skimreel.cli.attention import evaluate, train
from skimreel.cli.deliver import ERROR, Delivery, name_errors
from skimreel.cli.objects import find, objects
from skimreel.cli.options import (
    AnyPaths,
    Clips,
    Everything,
    Folder,
    Force,
    Fps,
    Json,
    Language,
    Limit,
    Outputs,
    Pad,
    Paths,
    Preset,
    Resolution,
    Since,
    Speech,
    Until,
    Unwanted,
    opened,
)
from skimreel.cli.serve import serve
from skimreel.cli.terminal import notice
from skimreel.export.reel import DEFAULT_RESOLUTION
from skimreel.export.target import free_name
from skimreel.moments import LONGEST_VIDEO

SAMPLE = Path(__file__).parents[1] / "demo" / "sample.mp4"

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"skimreel {version('skimreel')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[bool, Option("--version", callback=show_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Turn hours of video into the minutes you asked for."""


def warn_of_stray_words(paths: Sequence[str], remedy: str) -> None:
    """Missing files are named after the batch, which is too late for a query that lost its quotes."""
    if len(paths) > 1 and (stray := [path for path in paths if not os.path.lexists(resolve(path)) and "." not in path]):
        notice(f"There is no file or folder {quoted(stray, 'or')}. If that is what to look for, stop and {remedy}.")


@app.command()
def demo(outputs: Outputs = None, force: Force = False, folder: Folder = None, json: Json = False) -> None:
    """Make a reel from a bundled sample."""
    import shlex
    import tempfile

    outputs = outputs or [free_name(Path("skimreel-demo.mp4"))]
    # The sample has no place among a user's own footage.
    with tempfile.TemporaryDirectory() as scratch, opened(folder or scratch, json) as library:
        library.check_outputs(outputs, SAMPLE, force)
        notice('Summarizing the sample in 25 s, with the wishes "a cat" and "a rocket".')
        Delivery(outputs, json, force).summary(library.summarize(SAMPLE, ["a cat", "a rocket"], "25s"))
    notice(f"The pictures' makers and licences are in {show.short(SAMPLE.with_name('CREDITS.md'))}.")
    notice("")
    notice("Play it, then try these (in a clone, after `uv run`):")
    notice(f'  skimreel search "a cup of coffee" {shlex.quote(show.short(SAMPLE))}')
    notice('  skimreel summarize YOUR-VIDEO.mp4 -q "a dog on the beach" --length 2m')


@app.command()
def summarize(
    paths: Paths,
    queries: Annotated[
        list[str] | None, Option("-q", "--query", metavar="TEXT", help="Something to show. Repeatable.")
    ] = None,
    like: Annotated[
        list[str] | None, Option("--like", metavar="IMAGE", help="A picture of an object to show. Repeatable.")
    ] = None,
    ids: Annotated[
        list[str] | None, Option("--object", metavar="ID", help="An object that `objects` listed. Repeatable.")
    ] = None,
    unwanted: Unwanted = None,
    length: Annotated[
        str | None, Option("--length", metavar="LENGTH", help="Like 90s, 2m or 2%. Default: 2%, from 30s to 5m.")
    ] = None,
    only_matches: Annotated[bool, Option("--only-matches", help="Add no context.")] = False,
    model: Annotated[str | None, Option("--model", metavar="FILE", help="A model that `train` wrote.")] = None,
    features: Annotated[
        str | None, Option("--features", metavar="PATH", help="The model's I3D.onnx or precomputed features.")
    ] = None,
    speech: Speech = False,
    language: Language = None,
    since: Since = None,
    until: Until = None,
    outputs: Outputs = None,
    force: Force = False,
    resolution: Resolution = DEFAULT_RESOLUTION,
    fps: Fps = None,
    pad: Pad = 0,
    clips: Clips = None,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Make a reel of what you ask for and the other important shots.

    Without -o, --clips or --json, it is written to NAME-reel.mp4 in the current folder.
    """
    outputs = outputs or ([] if json or clips else [free_name(Path(f"{resolve(paths[0]).stem[:60]}-reel.mp4"))])
    delivery = Delivery(outputs, json, force, resolution, fps, pad, clips)
    with opened(folder, json) as library:
        delivery.check(library, paths)
        warn_of_stray_words(paths, "put it in quotes after -q")
        summary = library.summarize(
            paths,
            queries,
            length,
            only_matches=only_matches,
            like=like,
            object=ids,
            exclude=unwanted,
            model=model,
            features=features,
            speech=speech,
            language=language,
            since=since,
            until=until,
        )
        delivery.summary(summary)


@app.command()
def search(
    text: Annotated[str, Argument(metavar="TEXT", help="What to look for.")],
    paths: AnyPaths = None,
    limit: Limit = 10,
    everything: Everything = False,
    unwanted: Unwanted = None,
    weak: Annotated[bool, Option("--weak", help="Add moments that don't fit well enough to be matches.")] = False,
    speech: Speech = False,
    language: Language = None,
    since: Since = None,
    until: Until = None,
    outputs: Outputs = None,
    force: Force = False,
    resolution: Resolution = DEFAULT_RESOLUTION,
    fps: Fps = None,
    pad: Pad = 0,
    clips: Clips = None,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """List the moments that match some words, best first."""
    with opened(folder, json) as library:
        if not paths and text.lower().endswith(SUFFIXES) and os.path.lexists(text):
            raise SkimreelError(f'Say what to look for first: skimreel search "a dog" {text}')
        warn_of_stray_words(paths or (), "put the whole text in quotes")
        delivery = Delivery(outputs or [], json, force, resolution, fps, pad, clips)
        delivery.check(library, paths or ())
        found = library.search(
            text,
            paths or None,
            None if everything else limit,
            weak,
            exclude=unwanted,
            speech=speech,
            language=language,
            since=since,
            until=until,
        )
        nothing = f"Nothing matches {quoted([text], 'or')}." + ("" if weak else " --weak shows the nearest moments.")
        delivery.matches(found, nothing)


app.command()(find)
app.command()(objects)
app.command()(serve)


@app.command()
def index(
    paths: Paths,
    objects: Annotated[bool, Option("--objects", help="Also index objects, for find.")] = False,
    speech: Speech = False,
    language: Language = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE.srt", readable=False, help="Write one video's transcript.")
    ] = None,
    force: Force = False,
    cluster: Annotated[
        str | None, Option("--cluster", metavar="ADDRESS", help="A Dask scheduler whose workers do the work.")
    ] = None,
    preset: Preset = "default",
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Index footage ahead of time. Other commands do it when they need to."""
    with opened(folder, json) as library:
        if output and (len(paths) > 1 or resolve(paths[0]).is_dir()):
            raise SkimreelError("-o writes the transcript of one video. Name only that.")
        if output and not speech and os.path.lexists(output):
            raise FileError(output, "already exists; only a transcript, with --speech and --force, replaces subtitles")
        library.check_outputs([output] if output else [], paths, force, [".srt"])
        report = library.index(paths, objects, speech, language=language, cluster=cluster, preset=preset)
        failed = name_errors(report.errors)
        if output and resolve(paths[0]) not in report.failed:
            whole = library.assemble([(paths[0], 0, LONGEST_VIDEO)], paths)
            failed |= Delivery([output], json, force).write(lambda path: whole.save(path, force))
    if json:
        show.json({"indexed": report.indexed, "skipped": report.skipped} | failed)
    elif report.indexed or report.skipped:
        print(f"{len(report.indexed)} indexed, {len(report.skipped)} up to date, {len(report.failed)} failed")
    if report.errors:
        raise typer.Exit(ERROR)


@app.command()
def export(
    saved: Annotated[str, Argument(metavar="SUMMARY.json", help="Written by -o or --json.")],
    outputs: Outputs = None,
    force: Force = False,
    resolution: Resolution = DEFAULT_RESOLUTION,
    fps: Fps = None,
    pad: Pad = 0,
    clips: Clips = None,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Write a saved summary again, without choosing anew."""
    with opened(folder, json) as library:
        if not outputs and not clips:
            raise SkimreelError("Say what to write, with -o FILE or --clips FOLDER.")
        summary = library.load(saved)
        if not summary.moments:
            raise FileError(Path(saved), "holds no moments")
        delivery = Delivery(outputs or [], json, force, resolution, fps, pad, clips)
        delivery.check(library, {moment.video for moment in summary.moments})
        delivery.summary(summary)


app.command()(train)
app.command()(evaluate)


@app.command("list")
def list_videos(folder: Folder = None, json: Json = False) -> None:
    """Show the videos in the library."""
    with opened(folder, json) as library:
        entries = library.videos()
    if json:
        show.json({"library": library.folder, "videos": [asdict(entry) for entry in entries]})
        return
    if entries:
        show.videos_table(entries)
    print(printable(f"{count(len(entries), 'video')} in {library.folder}"))


@app.command()
def forget(paths: Paths, folder: Folder = None, json: Json = False) -> None:
    """Erase videos' indexes from the library. The videos themselves stay."""
    with opened(folder, json) as library:
        forgotten = library.forget(paths)
    if json:
        show.json({"forgotten": forgotten})
    else:
        print(f"Forgot {count(len(forgotten), 'video')}")
