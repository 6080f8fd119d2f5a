"""What the page's requests share. The page names videos by id, so it can reach no file outside the library."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import xxhash
from fastapi import Depends, Request
from pydantic import BaseModel, Field

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.text import printable
from skimreel.calls.results import Entry, Matches
from skimreel.calls.scope import OFFLINE, PRESENT
from skimreel.library import Library
from skimreel.moments import LONGEST_VIDEO, Matched, Moment, Reason
from skimreel.web.jobs import Jobs

REMEMBERED = 8  # results, for their curves and reels
ABSENT = {
    "changed": "has changed; index it again",
    "missing": "is missing",
    "offline": OFFLINE,
}

Id = Annotated[int, Field(ge=1, lt=1 << 62)]
Seconds = Annotated[float, Field(ge=0, lt=LONGEST_VIDEO)]
Place = Annotated[str, Field(max_length=16)]  # a video or a folder of the library, by `place_of`; or none, for all


@lru_cache(maxsize=1 << 16)
def place_of(path: Path) -> str:
    return xxhash.xxh3_64_hexdigest(os.fsencode(path))


class Shown(BaseModel):
    """A moment, as the page holds it."""

    video: Id
    start: Seconds
    end: Seconds
    at: Seconds
    score: Annotated[float, Field(ge=0, le=1)] = 1
    reason: Reason = "context"
    box: tuple[int, int, int, int] | None = None
    query: str | None = None
    quote: str | None = None
    matched: Matched | None = None


class Desk:
    def __init__(self, library: Library, scratch: Path) -> None:
        self.library, self.scratch, self.jobs = library, scratch, Jobs()
        self._results: dict[str, Matches] = {}

    def entry(self, video: int) -> Entry:
        """Of its copies, one that is there."""
        if not (copies := self.library.videos(video)):
            raise SkimreelError("That video is no longer in the library.")
        return max(copies, key=lambda each: each.state in PRESENT)

    def file(self, video: int) -> Path:
        """Only while it is the very file that was indexed."""
        if (entry := self.entry(video)).state not in PRESENT:
            raise FileError(entry.video, ABSENT[entry.state])
        return entry.video

    def paths(self, place: str) -> list[Path] | None:
        if not place:
            return None
        for entry in self.library.videos():
            for path in (entry.video, *entry.video.parents):
                if place_of(path) == place:
                    return [path]
        raise SkimreelError("That video or folder is no longer in the library.")

    def moments(self, shown: Iterable[Shown]) -> list[Moment]:
        given = list(shown)
        files = {video: self.file(video) for video in {each.video for each in given}}
        return [Moment(files[each.video], **each.model_dump(exclude={"video"})) for each in given]

    def at_hand(self, shown: Sequence[Shown]) -> list[Moment]:
        """Without those of videos that have been unplugged, changed or forgotten since the page got them."""
        entries = (entry for video in {each.video for each in shown} for entry in self.library.videos(video))
        ends = {entry.id: entry.seconds for entry in entries if entry.state in PRESENT}
        return self.moments(each for each in shown if each.start < ends.get(each.video, 0))

    def shown(self, moments: Iterable[Moment]) -> list[dict[str, Any]]:
        given = list(moments)
        ids = self.library.ids({each.video for each in given})
        return [asdict(each) | {"video": ids[each.video]} for each in given if each.video in ids]

    def answer(self, found: Matches) -> dict[str, Any]:
        self._results = dict([*self._results.items(), (name := secrets.token_hex(8), found)][-REMEMBERED:])
        errors = [printable(error) for error in found.errors]
        return {"id": name, "moments": self.shown(found), "total": found.total, "errors": errors}

    def result(self, name: str) -> Matches:
        if (found := self._results.get(name)) is None:
            raise SkimreelError("Those results are no longer at hand. Search again.")
        return found


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


At = Annotated[Desk, Depends(_desk)]
