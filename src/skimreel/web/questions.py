"""The page's questions and commands."""

import os
import secrets
import shutil
import tempfile
from base64 import b64encode
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import resolve
from skimreel.base.text import printable
from skimreel.calls.results import Summary
from skimreel.web.desk import At, Desk, Id, Place, Seconds, Shown, place_of
from skimreel.web.jobs import Job, noting

Answer = dict[str, Any]
MOST_FOUND = 200
KEPT_EXPORTS = 4

router = APIRouter(prefix="/api")


class Search(BaseModel):
    text: str
    place: Place = ""
    limit: Annotated[int, Field(ge=1, le=5000)] = 24
    weak: bool = False


class Choice(BaseModel):
    queries: Annotated[list[str], Field(max_length=20)] = []
    place: Place = ""
    dropped: list[Shown] = []


class Wish(Choice):
    seconds: float | None = None
    only_matches: bool = False
    kept: list[Shown] | None = None  # without it, the saved corrections are used
    replacing: list[Shown] | None = None  # the corrections that these are to be saved in place of


class Export(Choice):
    moments: list[Shown]
    format: Literal["mp4", "html", "png", "json", "csv", "edl", "fcpxml", "otio", "srt", "zip"]
    fps: str | None = None
    pad: float = 0


class Find(BaseModel):
    place: Place = ""
    video: Id | None = None
    at: Seconds = 0
    box: tuple[float, float, float, float] | None = None
    object: Id | None = None


class Stretch(BaseModel):
    video: Id
    start: Seconds = 0
    end: Seconds | None = None


@router.get("/library")
def library(desk: At) -> Answer:
    videos = [
        {name: vars(entry)[name] for name in ("id", "seconds", "indexed_seconds", "width", "height", "state")}
        | {"parts": list(map(printable, entry.video.parts))}
        | {"places": [place_of(each) for each in (*entry.video.parents[::-1], entry.video)]}
        for entry in desk.library.videos()
    ]
    return {"videos": videos, "jobs": [job for job in desk.jobs.all() if job.folder]}


def start_indexing(desk: Desk, path: Path) -> Job:
    if not os.path.exists(path):  # noqa: PTH110 (Path's own raises at a name that is too long)
        raise FileError(path, "there is no such file or folder")
    return indexing(desk, [path], printable(path))


def indexing(desk: Desk, paths: list[Path], name: str) -> Job:
    def work() -> list[str]:
        return [printable(error) for error in desk.library.index(paths).errors]

    running = (job for job in desk.jobs.all() if job.folder == name and job.state == "running")
    return next(running, None) or desk.jobs.start(work, name)


@router.post("/index/changed")
def index_changed(desk: At) -> Job:
    """Most have only been touched, and are ready again once their packets are read."""
    changed = [each.video for each in desk.library.videos() if each.state == "changed"]
    return indexing(desk, [path for path in changed if resolve(path) == path], "Changed files")


@router.post("/index")
def index(desk: At, path: Annotated[str, Body()] = "", place: Annotated[Place, Body()] = "") -> Job:
    # File managers put quotes around a path that they copy.
    return start_indexing(desk, (desk.paths(place) or [resolve(path.strip().strip('"'))])[0])


@router.get("/jobs/{name}")
def job(desk: At, name: str) -> Job:
    return desk.jobs[name]


@router.post("/jobs/{name}/resume")
def resume(desk: At, name: str) -> Job:
    return desk.jobs.resume(name)


@router.delete("/jobs/{name}")
def cancel(desk: At, name: str) -> Job:
    return desk.jobs.cancel(name)


@router.post("/search")
def search(desk: At, asked: Search) -> Answer:
    with noting() as notices:
        found = desk.library.search(asked.text, desk.paths(asked.place), asked.limit, asked.weak)
    return desk.answer(found) | {"notices": notices}


@router.get("/results/{name}/curve/{video}")
def curve(desk: At, name: str, video: Id) -> list[float]:
    return max((desk.result(name).curve(copy.video) for copy in desk.library.videos(video)), key=len, default=[])


@router.post("/results/{name}/reel")
def reel(desk: At, name: str) -> Job:
    found = desk.result(name)
    return desk.jobs.start(lambda: {"moments": desk.shown(found.as_summary().moments)})


def summarized(desk: Desk, wish: Wish, refine: bool) -> Answer:
    library, paths = desk.library, desk.paths(wish.place)
    if wish.kept is None:
        saved = library.corrections(paths, wish.queries)
        kept, dropped = [each for one in saved for each in one.kept], [each for one in saved for each in one.dropped]
    else:
        kept, dropped = desk.at_hand(wish.kept), desk.at_hand(wish.dropped)
    summary = library.summarize(
        paths, wish.queries, wish.seconds, only_matches=wish.only_matches, keep=kept, drop=dropped, refine=refine
    )
    if wish.replacing is not None:
        library.correct(summary, kept, desk.at_hand(wish.replacing))
    return {"moments": desk.shown(summary.moments), "kept": desk.shown(kept), "dropped": desk.shown(dropped)}


@router.post("/summary")
def summary(desk: At, wish: Wish) -> Answer:
    """At once, with the index's estimates of cuts."""
    with noting() as notices:
        return summarized(desk, wish, refine=False) | {"notices": notices}


@router.post("/summary/exact")
def exact_summary(desk: At, wish: Wish) -> Job:
    return desk.jobs.start(lambda: summarized(desk, wish, refine=True))


@router.post("/find")
def find(desk: At, asked: Find) -> Job:
    def work() -> Answer:
        frame = desk.library.frame(desk.file(asked.video), asked.at) if asked.video else None
        return desk.answer(
            desk.library.find(frame, asked.box, desk.paths(asked.place), MOST_FOUND, object=asked.object)
        )

    return desk.jobs.start(work)


@router.post("/photo")
def photo(desk: At, data: Annotated[bytes, Body(media_type="application/octet-stream")], place: Place = "") -> Job:
    def work() -> Answer:
        with tempfile.TemporaryDirectory(dir=desk.scratch) as folder:
            (path := resolve(folder) / "the photo").write_bytes(data)
            try:
                return desk.answer(desk.library.find(path, None, desk.paths(place), MOST_FOUND))
            except FileError as error:
                raise FileError(Path("The photo"), error.cause) if error.path == path else error from None

    return desk.jobs.start(work)


@router.post("/objects")
def objects(desk: At, asked: Stretch) -> Job:
    def work() -> list[Answer]:
        return [
            {"id": each.id, "name": each.name, "seconds": each.seconds, "thumbnail": b64encode(each.thumbnail).decode()}
            for each in desk.library.objects(desk.file(asked.video), asked.start, asked.end, limit=24)
        ]

    return desk.jobs.start(work)


@router.post("/export")
def export(desk: At, asked: Export) -> Job:
    def work() -> str:
        moments, dropped = desk.moments(asked.moments), desk.at_hand(asked.dropped)
        return write(desk.library.assemble(moments, desk.paths(asked.place), asked.queries, drop=dropped), desk, asked)

    return desk.jobs.start(work)


def write(summary: Summary, desk: Desk, asked: Export) -> str:
    """Returns the name to download it by."""
    if not summary.moments:
        raise SkimreelError("There are no moments to write.")
    for old in sorted(desk.scratch.glob("export-*"), key=lambda each: each.stat().st_mtime)[:-KEPT_EXPORTS]:
        shutil.rmtree(old, ignore_errors=True)
    (folder := desk.scratch / f"export-{secrets.token_hex(8)}").mkdir()
    named = (
        summary.footage[0].video.stem[:60].encode(errors="ignore").decode() if len(summary.footage) == 1 else "skimreel"
    )
    target = folder / f"{named}-reel.{asked.format}"
    if asked.format == "zip":
        with tempfile.TemporaryDirectory(dir=desk.scratch) as clips:
            summary.save_clips(clips, fps=asked.fps, pad=asked.pad)
            shutil.make_archive(str(target.with_suffix("")), "zip", clips)
    else:
        summary.save(target, fps=asked.fps, pad=asked.pad)
    return folder.name


@router.get("/download/{name}")
def download(desk: At, name: Annotated[str, Field(pattern="^export-[0-9a-f]{16}$")]) -> FileResponse:
    for path in (desk.scratch / name).glob("*-reel.*"):
        return FileResponse(path, media_type="application/octet-stream", filename=path.name)
    raise SkimreelError("That export is no longer at hand. Export it again.")
