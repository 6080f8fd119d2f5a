"""A video's objects, as the library returns them."""

from collections.abc import Collection, Iterable
from pathlib import Path

from skimreel.base.files import PathLike
from skimreel.base.progress import Listener
from skimreel.export.reel import DEFAULT_RESOLUTION
from skimreel.export.target import as_target, writing
from skimreel.objects.things import Span, TrackedObject

SUFFIXES = ".png", ".mp4"


class TrackedObjects(list[TrackedObject]):
    """A video's objects, most significant first."""

    def __init__(
        self,
        things: Iterable[TrackedObject],
        total: int,
        video: Path,
        span: Span,
        protected: Collection[Path],
        listener: Listener,
    ) -> None:
        super().__init__(things)
        self.total = total  # before the limit
        self._video, self._span, self._protected, self._listener = video, span, protected, listener

    def save(self, path: PathLike, force: bool = False, resolution: int = DEFAULT_RESOLUTION) -> Path:
        """Write a contact sheet (.png), or the video with their tracks drawn (.mp4)."""
        from skimreel.export.objects import write_sheet, write_tracks

        with writing(target := as_target(path), self._protected, force, SUFFIXES) as scratch:
            if target.suffix.lower() == ".png":
                write_sheet(self, scratch)
            else:
                write_tracks(self, self._video, self._span, scratch, resolution, self._listener)
        return target
