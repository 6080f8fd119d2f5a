"""What cameras' file names mean: chapters of one recording, proxies of another file, and subtitles beside one."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from skimreel.base.files import SUFFIXES

# GoPro numbers the chapter before the recording. Older models name the first GOPR, and count the rest from 1.
GOPRO = re.compile(r"(?:(?P<kind>G[XHSL])(?P<chapter>\d\d)|GOPR|GP(?P<later>\d\d))(?P<number>\d{4})", re.IGNORECASE)
DJI = re.compile(r"(?P<kind>DJI)_(?P<number>\d{4})_(?P<chapter>\d{3})", re.IGNORECASE)
PROXY_SUFFIXES = ".lrv", ".lrf"
PROXY_FOLDERS = "proxy", "proxies", "proxy media"
SUBTITLE_SUFFIXES = ".srt", ".vtt", ".ass", ".ssa"
SUBTITLE_TAG = re.compile(r"[a-z]+([-_][a-z0-9]+)*")  # as in talk.en-GB.forced.srt


class Recording(NamedTuple):
    """What its chapters' paths have in common."""

    folder: str
    kind: str
    number: str
    suffix: str


def chapter_of(path: Path) -> tuple[Recording, int] | None:
    """Its recording, and its number among the chapters."""
    if not (found := GOPRO.fullmatch(path.stem) or DJI.fullmatch(path.stem)):
        return None
    parts = found.groupdict()
    recording = Recording(str(path.parent), (parts.get("kind") or "").upper(), parts["number"], path.suffix.lower())
    return recording, int(parts["chapter"] or int(parts["later"] or 0) + 1)


def proxies_among(files: Collection[Path]) -> dict[Path, list[Path]]:
    """The files that are small copies of others among them, each with its originals."""
    wanted = {path: places for path in files if (places := _original_places(path))}
    if not wanted:
        return {}
    at: dict[tuple[str, str], list[Path]] = {}
    for path in files:
        if path.suffix.lower() not in PROXY_SUFFIXES:
            at.setdefault((str(path.parent).lower(), path.stem.lower()), []).append(path)
    found = {
        path: [each for folder, stem in places for each in at.get((str(folder).lower(), stem), ()) if each != path]
        for path, places in wanted.items()
    }
    return {path: originals for path, originals in found.items() if originals}


def _original_places(path: Path) -> list[tuple[Path, str]]:
    stem, folder = path.stem.lower(), path.parent
    if path.suffix.lower() in PROXY_SUFFIXES:  # GoPro's, DJI's and Insta360's
        stems = {stem, *(re.sub("^gl", kind, stem) for kind in ("gx", "gh", "gs"))}
        stems |= {re.sub(r"^lrv(_\d+_\d+_)\d\d", r"vid\g<1>00", stem)}
        return [(folder, each) for each in sorted(stems)]
    if folder.name.lower() == "sub" and re.search(r"s\d\d$", stem):  # Sony's
        return [(folder.parent / "clip", stem[:-3])]
    plain = re.sub(r"[-_ ]proxy$", "", stem)  # editors'
    return [(folder.parent, plain)] * (folder.name.lower() in PROXY_FOLDERS) + [(folder, plain)] * (plain != stem)


def sidecars_in(folder: Path, names: Iterable[str] | None = None) -> dict[str, list[Path]]:
    """For each video's name, its subtitle files. One that fits several names goes to the longest."""
    names = sorted(os.listdir(folder) if names is None else names)  # noqa: PTH208 (names alone are far faster)
    if not (subtitles := [name for name in names if name.lower().endswith(SUBTITLE_SUFFIXES) and name[0] != "."]):
        return {}
    videos: dict[str, list[str]] = {}
    for name in names:
        if name.lower().endswith(SUFFIXES):
            for key in name.lower(), name.lower().rpartition(".")[0]:
                videos.setdefault(key, []).append(name)
    found: dict[str, list[Path]] = {}
    for name in subtitles:
        stem, tag = name.lower().rpartition(".")[0], "a"
        while stem and stem not in videos and SUBTITLE_TAG.fullmatch(tag):
            stem, _, tag = stem.rpartition(".")
        for video in videos.get(stem, ()) if SUBTITLE_TAG.fullmatch(tag) else ():
            found.setdefault(video, []).append(folder / name)
    return found
