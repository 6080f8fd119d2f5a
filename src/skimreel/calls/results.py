"""What the library's calls return."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import PathLike, resolve
from skimreel.base.progress import Listener, Progress, ignore
from skimreel.base.timecodes import parse_rate
from skimreel.base.times import clock
from skimreel.export.padding import padded
from skimreel.export.reel import DEFAULT_RESOLUTION, write_reel
from skimreel.export.saved import Saved, as_json
from skimreel.export.subtitles import Transcripts, as_subtitles, check_not_sidecar
from skimreel.export.table import as_csv
from skimreel.export.target import as_file_error, as_target, check_folder, check_target, writing
from skimreel.moments import Footage, Moment, TimeSource


@dataclass
class Report:
    """What became of each file given to `index`."""

    indexed: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)  # its index was there already
    errors: list[FileError] = field(default_factory=list)

    @property
    def failed(self) -> list[Path]:
        return [error.path for error in self.errors]

    def add(self, worked: Collection[Path], errors: list[FileError]) -> None:
        """Note a round of work on some of the files."""
        self.errors += errors
        failed, indexed = set(self.failed), dict.fromkeys([*self.indexed, *worked])
        self.indexed = [path for path in indexed if path not in failed]
        self.skipped = [path for path in self.skipped if path not in failed and path not in indexed]


@dataclass(frozen=True)
class Entry:
    """A file that the library knows."""

    id: int  # the same for copies of a video, and after a move or change
    video: Path
    seconds: float
    indexed_seconds: float
    width: int
    height: int
    state: str  # indexed, partial, changed, missing or offline
    recorded: datetime | None  # when it begins
    recorded_from: TimeSource | None
    recording: Path  # its first chapter, or itself
    speech: str | None  # transcribed, or subtitles


@dataclass
class Summary:
    moments: list[Moment]  # in time order
    footage: list[Footage] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)  # the queries that nothing matched
    errors: list[FileError] = field(default_factory=list)  # of files that were left out
    protected: Collection[Path] = field(default=(), repr=False, compare=False)  # more videos never to write over
    listener: Listener = field(default=ignore, repr=False, compare=False)
    queries: list[str] = field(default_factory=list)  # the wishes in words
    dropped: list[Moment] = field(default_factory=list)  # what the user took out
    transcripts: Transcripts | None = field(default=None, repr=False, compare=False)

    @property
    def seconds(self) -> float:
        return sum(moment.seconds for moment in self.moments)

    def as_object(self) -> dict[str, Any]:
        return asdict(Saved(self.moments, self.footage, self.unmatched, self.queries, self.dropped))

    def save(
        self,
        path: PathLike,
        force: bool = False,
        resolution: int = DEFAULT_RESOLUTION,
        *,
        fps: str | float | Fraction | None = None,
        pad: float = 0,
    ) -> Path:
        """The suffix picks the format. `force` replaces a file, but never a source video."""
        target, rate = as_target(path), None if fps is None else parse_rate(fps)
        whole = {Footage(each.video, each.end) for each in self.moments if not each.start and len(self.moments) == 1}
        own = next((each.video for each in self.footage if replace(each, fingerprint=None) in whole), None)
        check_not_sidecar(resolve(target), self._sources(), own)
        with writing(target, self._sources(), force) as scratch:
            replace(self, moments=padded(self.moments, pad))._write(target, scratch, resolution, rate)
        return target

    def save_clips(
        self,
        folder: PathLike,
        force: bool = False,
        resolution: int = DEFAULT_RESOLUTION,
        *,
        fps: str | float | Fraction | None = None,
        pad: float = 0,
    ) -> list[Path]:
        """An .mp4 for each moment, in a folder that is made if need be."""
        check_folder(place := as_target(folder))
        with as_file_error(place):
            place.mkdir(parents=True, exist_ok=True)
        digits, sources = max(2, len(str(len(self.moments)))), self._sources()
        clips = {
            place / f"{n:0{digits}}-{each.video.stem[:40]}-{clock(each.start).replace(':', '-')}.mp4": each
            for n, each in enumerate(padded(self.moments, pad, overlap=True), 1)
        }
        for path in clips:
            check_target(path, sources, force)
        for number, (path, moment) in enumerate(clips.items()):
            self.listener(Progress("Writing clips", number, len(clips), "clips"))
            Summary([moment], protected=sources).save(path, force, resolution, fps=fps)
        self.listener(Progress("Writing clips", len(clips), len(clips), "clips"))
        return list(clips)

    def _sources(self) -> set[Path]:
        return {*self.protected, *(each.video for each in self.footage), *(each.video for each in self.moments)}

    def _write(self, target: Path, scratch: Path, resolution: int, rate: Fraction | None) -> None:
        suffix, moments = target.suffix.lower(), self.moments
        if not moments and suffix not in (".json", ".csv"):
            raise SkimreelError("There are no moments to write.")
        if suffix == ".mp4":
            return write_reel(moments, scratch, resolution, self.listener, rate=rate)
        if suffix == ".png":
            from skimreel.export.sheet import write_moments

            return write_moments(moments, self.footage, scratch, self.listener)
        if suffix == ".json":
            text = as_json(self.as_object())
        elif suffix == ".csv":
            text = as_csv(moments)
        elif suffix == ".srt":
            text = as_subtitles(moments, self.transcripts)
        elif suffix == ".html":
            from skimreel.export.storyboard import as_storyboard

            text = as_storyboard(moments, self.footage, target.stem, self.listener)
        else:
            from skimreel.export import edit, edl, fcpxml, otio

            writer = {".edl": edl.as_edl, ".fcpxml": fcpxml.as_fcpxml, ".otio": otio.as_otio}[suffix]
            text = writer(edit.edit_of(moments, target.stem, rate))
        scratch.write_text(text, "utf-8", newline="")


class Matches(list[Moment]):
    """A search's moments, best first."""

    def __init__(
        self,
        moments: Iterable[Moment],
        total: int,
        errors: list[FileError],
        summarize: Callable[[], Summary],
        curve: Callable[[Path, int], list[float]] | None = None,
    ) -> None:
        super().__init__(moments)
        self.total = total  # before the limit
        self.errors = errors  # of files that were left out
        self._summarize, self._curve = summarize, curve

    def curve(self, video: PathLike, points: int = 600) -> list[float]:
        """The best score in each of so many equal parts of a video. Empty for objects, and for other videos."""
        return self._curve(resolve(video), points) if self._curve else []

    def as_summary(self) -> Summary:
        """The same moments in time order, with exact edges, ready to save."""
        return self._summarize()
