"""What the library's calls return."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from skimreel.errors import FileError
from skimreel.export.reel import DEFAULT_RESOLUTION, write_reel
from skimreel.export.saved import Saved, as_json
from skimreel.export.target import as_target, writing
from skimreel.files import PathLike
from skimreel.moments import Footage, Moment
from skimreel.progress import Listener, ignore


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
    state: str  # indexed, partial, changed or missing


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

    @property
    def seconds(self) -> float:
        return sum(moment.seconds for moment in self.moments)

    def as_object(self) -> dict[str, Any]:
        return asdict(Saved(self.moments, self.footage, self.unmatched, self.queries, self.dropped))

    def save(self, path: PathLike, force: bool = False, resolution: int = DEFAULT_RESOLUTION) -> Path:
        """Write a reel (.mp4) or the moments (.json). `force` replaces a file, but never a source video."""
        target = as_target(path)
        sources = {*self.protected, *(each.video for each in self.footage), *(each.video for each in self.moments)}
        with writing(target, sources, force) as scratch:
            if target.suffix.lower() == ".json":
                scratch.write_text(as_json(self.as_object()), "utf-8")
            else:
                write_reel(self.moments, scratch, resolution, self.listener)
        return target


class Matches(list[Moment]):
    """A search's moments, best first."""

    def __init__(
        self, moments: Iterable[Moment], total: int, errors: list[FileError], summarize: Callable[[], Summary]
    ) -> None:
        super().__init__(moments)
        self.total = total  # before the limit
        self.errors = errors  # of files that were left out
        self._summarize = summarize

    def as_summary(self) -> Summary:
        """The same moments in time order, with exact edges, ready to save."""
        return self._summarize()
