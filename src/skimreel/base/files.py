"""Which files a user's paths mean, and a quick hash of one."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

import xxhash

from skimreel.base.errors import FileError, SkimreelError

# With some, such as .braw and .h264, that can't be read: those are named, never passed over.
VIDEO_TYPES = (
    "264 265 360 3g2 3gp asf avi braw crm dav divx dv f4v flv h264 h265 hevc insv lrf lrv m2t m2ts m2v m4v mkv mod mov "
    "mp4 mpeg mpg mts mxf ogg ogv qt r3d rm rmvb tod ts vob webm wmv wtv"
)
SUFFIXES = tuple(f".{each}" for each in VIDEO_TYPES.split())
# Where systems keep deleted files, and network drives their own previews.
NOT_FOOTAGE = "$recycle.bin", "#recycle", "@eadir", "__macosx", "system volume information"
PROBES, PROBE_BYTES = 16, 16_384

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def natural(name: str) -> list[int | str]:
    """Sorts clip2 before clip10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", name.lower()))]


def videos_in(folder: Path) -> Iterator[Path | FileError]:
    """Files named as videos, in the folder and below. Hidden ones are passed over, and links are followed once."""
    seen = set()
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            (name for name in folders if name[0] != "." and name.lower() not in NOT_FOOTAGE), key=natural
        )
        for name in sorted(names, key=natural):
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield resolve(path) if (path := real / name).is_symlink() else path
    yield from (FileError(Path(error.filename), f"can't be read: {error.strerror}") for error in errors)


def resolve(path: PathLike) -> Path:
    if not os.fspath(path) or "\0" in os.fspath(path):
        # An empty one, as from a script's unset variable, would mean the whole current folder.
        raise SkimreelError("A path is empty, or holds a null character.")
    # Not Path.resolve, which raises at a link loop; reading the file names that fault.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def as_paths(paths: Paths) -> list[Path]:
    return [resolve(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def check_readable(path: Path, empty: bool = False) -> os.stat_result:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(path, "not a regular file")
        path.open("rb").close()
    except FileNotFoundError as error:
        raise FileError(path, "no such file") from error
    except OSError as error:
        raise FileError(path, f"can't be read: {error.strerror}") from error
    if not status.st_size and not empty:
        raise FileError(path, "the file is empty")
    return status


def fingerprint(path: Path, size: int | None = None) -> bytes:
    """A hash of a few stretches of the file, or of its first bytes. It only proposes that two files are the same."""
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb") as file:
            size = size or file.seek(0, os.SEEK_END)
            last = max(0, size - PROBE_BYTES)
            for probe in range(PROBES):
                file.seek(last * probe // (PROBES - 1))
                digest.update(file.read(min(size, PROBE_BYTES)))
    except OSError:
        return b""  # proposes nothing, and opening the video names the fault
    return digest.digest()
