"""The library's videos for the browser: as they are, in short converted pieces, and as stills."""

from contextlib import suppress
from pathlib import Path
from threading import BoundedSemaphore

import xxhash
from fastapi import APIRouter
from fastapi.responses import FileResponse, Response

from skimreel.base.errors import SkimreelError
from skimreel.calls.results import Summary
from skimreel.export.stills import still
from skimreel.media.facts import browser_type
from skimreel.media.jpeg import jpeg
from skimreel.moments import Moment
from skimreel.web.desk import At, Id, Seconds

LONGEST_PIECE = 12  # seconds
PIECE_LINES, KEPT_PIECES = 540, 64
FRAME_SIDE = 480

router = APIRouter(prefix="/videos/{video}")
decoding = BoundedSemaphore(2)


@router.get("/direct")
def direct(desk: At, video: Id) -> bool:
    """Whether a browser should play the file itself."""
    return bool(browser_type(desk.file(video)))


@router.get("/file")
def file(desk: At, video: Id) -> FileResponse:
    if not (kind := browser_type(path := desk.file(video))):
        raise SkimreelError("Browsers don't play this video as it is.")
    return FileResponse(path, media_type=kind)


@router.get("/piece")
def piece(desk: At, video: Id, start: Seconds, end: Seconds) -> FileResponse:
    if not 0 < end - start <= LONGEST_PIECE:
        raise SkimreelError(f"A piece lasts {LONGEST_PIECE} s at most.")
    source = desk.file(video)
    name = xxhash.xxh3_64_hexdigest(repr((source, source.stat().st_ctime_ns, start, end)).encode())
    path = desk.scratch / f"piece-{name}.mp4"
    if not path.exists():
        with decoding:
            if not path.exists():
                drop_old_pieces(desk.scratch)
                Summary([Moment(source, start, end, start, 1, "context")]).save(path, True, PIECE_LINES)
    return FileResponse(path, media_type="video/mp4")


def drop_old_pieces(folder: Path) -> None:
    with suppress(OSError):  # another request may be doing the same
        for old in sorted(folder.glob("piece-*"), key=lambda each: each.stat().st_mtime)[:-KEPT_PIECES]:
            old.unlink()


@router.get("/thumbnail")
def thumbnail(desk: At, video: Id, at: Seconds) -> Response:
    """From the index, so even of a video that is unplugged."""
    entry = desk.entry(video)
    return Response(
        desk.library.thumbnail(entry.video, min(at, max(0, entry.seconds - 0.001))), media_type="image/jpeg"
    )


@router.get("/frame")
def frame(desk: At, video: Id, at: Seconds) -> Response:
    """The very frame, which a box fits."""
    with decoding:
        picture = still(Moment(desk.file(video), at, at + 1, at, 1, "context"), FRAME_SIDE)
    return Response(jpeg(picture, 80), media_type="image/jpeg")
