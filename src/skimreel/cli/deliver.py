"""Show a result, write its files, and set the exit code."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from skimreel.cli import show
from skimreel.cli.terminal import fail, notice
from skimreel.errors import FileError
from skimreel.files import resolve
from skimreel.moments import Moment
from skimreel.times import clock

if TYPE_CHECKING:
    from skimreel.results import Matches, Summary
    from skimreel.things import TrackedObjects

NO_MATCH, ERROR = 1, 2


def name_errors(errors: Sequence[FileError]) -> dict[str, Any]:
    for error in errors:
        fail(error)
    return {"failed": [{"video": error.path, "cause": error.cause} for error in errors]}


def exit_unless_done(moments: Sequence[Moment], errors: Sequence[FileError]) -> None:
    if errors or not moments:
        raise typer.Exit(ERROR if errors else NO_MATCH)


def deliver(summary: "Summary", outputs: Sequence[Path], json: bool, force: bool, resolution: int) -> None:
    """Show a summary and write its files."""
    failed = name_errors(summary.errors)
    if summary.moments and not json:
        show.moments_table(summary.moments)
        total = sum(each.seconds for each in summary.footage)
        if total:
            print(show.timeline(summary.moments, summary.footage))
        print(f"{show.count(len(summary.moments), 'moment')}, {clock(summary.seconds)}", flush=True)
    written = save(summary, outputs, json, force, resolution)
    if json:
        show.json(summary.as_object() | written | failed)
    exit_unless_done(summary.moments, summary.errors)


def deliver_matches(
    found: "Matches", nothing: str, outputs: Sequence[Path], json: bool, force: bool, resolution: int
) -> None:
    failed = name_errors(found.errors)
    if not found:
        notice(nothing)
    elif not json:
        show.moments_table(found, boxes=all(moment.box for moment in found))
    if len(found) < found.total:
        notice(f"Showing {len(found)} of {found.total} moments. --all shows every one.")
    written = save(found.as_summary(), outputs, json, force, resolution) if found and outputs else {"outputs": []}
    if json:
        show.json({"moments": [asdict(each) for each in found], "total": found.total} | written | failed)
    exit_unless_done(found, found.errors)


def save(summary: "Summary", outputs: Sequence[Path], json: bool, force: bool, resolution: int) -> dict[str, Any]:
    if not summary.moments:
        notice("There are no moments, so nothing was written.")
        return {"outputs": []}
    return write(summary, outputs, json, force, resolution)


def write(
    result: "Summary | TrackedObjects", outputs: Sequence[Path], json: bool, force: bool, resolution: int
) -> dict[str, Any]:
    for output in outputs:
        written = result.save(output, force, resolution)
        if not json:
            show.wrote(written)
    return {"outputs": [resolve(output) for output in outputs]}
