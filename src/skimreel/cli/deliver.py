"""Show a result, write its files, and set the exit code."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import Paths, resolve
from skimreel.base.text import count
from skimreel.base.timecodes import parse_rate
from skimreel.base.times import clock
from skimreel.cli import show
from skimreel.cli.terminal import fail, notice
from skimreel.export.padding import check_pad
from skimreel.export.reel import DEFAULT_RESOLUTION
from skimreel.export.target import check_folder
from skimreel.moments import Moment

if TYPE_CHECKING:
    from skimreel import Library
    from skimreel.calls.results import Matches, Summary

NO_MATCH, ERROR = 1, 2


def name_errors(errors: Sequence[FileError]) -> dict[str, Any]:
    for error in errors:
        fail(error)
    return {"failed": [{"video": error.path, "cause": error.cause} for error in errors]}


def exit_unless_done(moments: Sequence[Moment], errors: Sequence[FileError]) -> None:
    if errors or not moments:
        raise typer.Exit(ERROR if errors else NO_MATCH)


@dataclass(frozen=True)
class Delivery:
    """What a command was asked to print and write."""

    outputs: Sequence[Path]
    json: bool
    force: bool
    resolution: int = DEFAULT_RESOLUTION
    fps: str | None = None
    pad: float = 0
    clips: Path | None = None

    def check(self, library: "Library", paths: Paths) -> None:
        """Raise now what writing would raise after the long work."""
        check_pad(self.pad)
        if self.fps is not None:
            parse_rate(self.fps)
        if self.clips:
            check_folder(self.clips)
        if self.outputs:
            library.check_outputs(self.outputs, paths, self.force)

    def summary(self, summary: "Summary") -> None:
        failed = name_errors(summary.errors)
        if summary.moments and not self.json:
            show.moments_table(summary.moments)
            if sum(each.seconds for each in summary.footage):
                print(show.timeline(summary.moments, summary.footage))
            print(f"{count(len(summary.moments), 'moment')}, {clock(summary.seconds)}", flush=True)
        written = self._save(summary)
        if self.json:
            show.json(summary.as_object() | written | failed)
        exit_unless_done(summary.moments, summary.errors)

    def matches(self, found: "Matches", nothing: str) -> None:
        failed = name_errors(found.errors)
        if not found:
            notice(nothing)
        elif not self.json:
            show.moments_table(found, boxes=all(moment.box for moment in found))
        if len(found) < found.total:
            notice(f"Showing {len(found)} of {found.total} moments. --all shows every one.")
        written = self._save(found.as_summary()) if found and (self.outputs or self.clips) else {"outputs": []}
        if self.json:
            show.json({"moments": [asdict(each) for each in found], "total": found.total} | written | failed)
        exit_unless_done(found, found.errors)

    def write(
        self, save: Callable[[Path], Path], save_clips: Callable[[Path], list[Path]] | None = None
    ) -> dict[str, Any]:
        """An output that fails costs none of the others."""
        written, errors = list[Path](), list[SkimreelError]()
        for output in [*self.outputs, *filter(None, [self.clips])]:
            try:
                made = save_clips(output) if save_clips and output is self.clips else [save(output)]
            except SkimreelError as error:
                errors.append(error)
                continue
            written += made
            if not self.json:
                show.wrote(made[0] if len(made) == 1 else f"{len(made)} clips in {output}")
        for fault in errors[:-1]:
            fail(fault)
        if errors:
            raise errors[-1]
        return {"outputs": [resolve(each) for each in written]}

    def _save(self, summary: "Summary") -> dict[str, Any]:
        if not summary.moments:
            notice("There are no moments, so nothing was written.")
            return {"outputs": []}
        options: dict[str, Any] = {name: vars(self)[name] for name in ("force", "resolution", "fps", "pad")}
        return self.write(partial(summary.save, **options), partial(summary.save_clips, **options))
