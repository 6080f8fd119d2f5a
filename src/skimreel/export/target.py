"""Write a file whole or not at all, and never over something that must stay."""

import os
import secrets
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from skimreel.base.errors import FileError
from skimreel.base.files import PathLike
from skimreel.base.text import listed

SUFFIXES = (".mp4", ".html", ".png", ".json", ".csv", ".edl", ".fcpxml", ".otio", ".srt")
MODEL_SUFFIXES = (".onnx", ".png")
ABANDONED = 3600  # seconds without a write


def as_target(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises at an unknown ~name)


def check_target(path: Path, sources: Collection[Path], force: bool, suffixes: Sequence[str] = SUFFIXES) -> None:
    """Raise now what writing would raise later."""
    with as_file_error(path):
        if path.is_dir():
            raise FileError(path, "is a folder; name a file in it")
        if path.exists():
            status = path.stat()
            for source in sources:
                with suppress(OSError):
                    if os.path.samestat(status, source.stat()):
                        raise FileError(path, "is a source video, and those are never overwritten")
        if path.suffix.lower() not in suffixes:
            raise FileError(path, f"can't write this kind of file; end the name in {listed(suffixes)}")
        if os.path.lexists(path) and not force:
            raise FileError(path, "already exists; choose another name, or replace it with --force")
        if not path.parent.is_dir():
            raise FileError(path, f"there is no folder {path.parent}")
        scratch_beside(path).unlink()


def check_folder(folder: Path) -> None:
    """For clips. It need not exist yet."""
    with as_file_error(folder):
        if os.path.lexists(folder) and not folder.is_dir():
            raise FileError(folder, "is not a folder")
        scratch_beside(next(each for each in (folder, *folder.parents) if each.exists()) / "clip").unlink()


@contextmanager
def writing(path: Path, sources: Collection[Path], force: bool, suffixes: Sequence[str] = SUFFIXES) -> Iterator[Path]:
    """A scratch file, which takes the name if the block succeeds."""
    check_target(path, sources, force, suffixes)
    with as_file_error(path):
        scratch = scratch_beside(path)
        try:
            yield scratch
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
            check_target(path, sources, force, suffixes)  # rendering is slow, and the name may have been taken since
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def scratch_beside(path: Path) -> Path:
    for left in path.parent.glob(".skimreel-????????????.part"):  # by a command that was killed
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > ABANDONED:
                left.unlink()
    scratch = path.with_name(f".skimreel-{secrets.token_hex(6)}.part")
    scratch.touch(exist_ok=False)
    return scratch


@contextmanager
def as_file_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(path, f"can't be written: {error.strerror}") from error


def free_name(path: Path) -> Path:
    """That name, or the first of name-2, name-3 and so on that is not taken."""
    free, number = path, 1
    while os.path.lexists(free):
        number += 1
        free = path.with_stem(f"{path.stem}-{number}")
    return free
