"""Which files a call is about, in what order, and which of them need indexing."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from skimreel.base import isolation
from skimreel.base.clocks import Began, began
from skimreel.base.errors import FileError
from skimreel.base.files import fingerprint, natural, videos_in
from skimreel.base.recordings import SUBTITLE_SUFFIXES, chapter_of, proxies_among
from skimreel.base.text import some
from skimreel.calls.results import Entry
from skimreel.moments import Footage
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, Video

PRESENT = "indexed", "partial"  # the states in which a file is the very one that was indexed
OFFLINE = "is offline: its drive is unplugged, or its folder is gone"
LEFT_OUT = {
    "offline": "offline (a drive unplugged, or a folder gone): %s. The index is kept.",
    "missing": "missing: %s. If moved, index the new place.",
    "changed": "changed after indexing: %s.",
}

log = logging.getLogger(__name__)


def stamp_of(path: Path) -> Stamp | None:
    try:
        return Stamp.of(path.stat())
    except (OSError, ValueError):
        return None


def state_of(video: Video) -> str:
    if (stamp := stamp_of(video.path)) is None:
        return "offline" if is_offline(video) else "missing"
    if not stamp.untouched_since(video.stamp):
        return "changed"
    return "indexed" if video.complete else "partial"


def is_offline(video: Video) -> bool:
    """An unplugged drive takes its folders along, or leaves the empty one that it was mounted on."""
    with suppress(OSError), os.scandir(video.path.parent) as entries:
        return next(entries, None) is None
    return True


def expand(paths: Sequence[Path]) -> tuple[dict[Path, int], list[FileError]]:
    """The files that those files and folders mean, each with the number of the first path that does."""
    files: dict[Path, int] = {}
    errors: list[FileError] = []
    for number, path in enumerate(paths):
        if len(paths) > 1 and path.name.lower().endswith(SUBTITLE_SUFFIXES):  # caught by a shell's pattern
            continue
        found = list(videos_in(path)) if os.path.isdir(path) else [path]  # noqa: PTH112 (Path's own may raise)
        for each in found or [no_videos(path)]:
            if isinstance(each, FileError):
                errors.append(each)
            else:
                files.setdefault(each, number)
    return files, errors


def originals_in(paths: list[Path], outputs: Collection[Path]) -> list[Path]:
    """The videos at those paths, but for the outputs that are earlier reels in their folders."""
    from skimreel.media.header import read_header

    def is_reel(path: Path) -> bool:
        with suppress(FileError):
            return path not in paths and isolation.isolated(path, read_header, path).reel
        return False

    return [path for path in expand(paths)[0] if path not in outputs or not is_reel(path)]


def explained(error: FileError, known: Mapping[Path, Video]) -> FileError:
    """Where the true cause is a drive that is unplugged."""
    if not os.path.isfile(error.path):  # noqa: PTH113 (Path's own may raise)
        own = (video for path, video in known.items() if path.is_relative_to(error.path))
        if (video := next(own, None)) and state_of(video) == "offline":
            return FileError(error.path, OFFLINE)
    return error


def no_videos(folder: Path) -> FileError:
    return FileError(folder, "there are no video files in this folder")


def arranged(
    videos: Iterable[Video], known: Mapping[Path, Video], given: Mapping[Path, int] | None = None
) -> list[Video]:
    """With their times of day, and in the order `given`, then of recording, then of name. Chapters stay together."""
    chosen = {video.path: (video, chapter_of(video.path)) for video in videos}
    chapters: dict[object, dict[int, Video]] = {chapter[0]: {} for _, chapter in chosen.values() if chapter}
    for path, video in known.items() if chapters else ():
        if (chapter := chapter_of(path)) and chapter[0] in chapters:
            chapters[chapter[0]][chapter[1]] = video

    def start(video: Video, siblings: Mapping[int, Video], number: int) -> Began | None:
        """Some cameras give every chapter the time of the first."""
        if (before := siblings.get(number - 1)) and (earlier := start(before, siblings, number - 1)):
            return earlier.after(before.seconds)
        return began(video.recorded, video.path.name, video.seconds)

    places: dict[object, tuple[int, float, list[int | str]]] = {}
    rows = []
    for path, (video, chapter) in chosen.items():
        recording, number = chapter or (path, 0)
        time = start(video, chapters.get(recording, {}), number)
        name = natural(str(path.with_name(chapter[0].number) if chapter else path))
        place = (given or {}).get(path, 0), time.time.timestamp() if time else float("inf"), name
        places[recording] = min(place, places.get(recording, place))
        rows.append((recording, number, replace(video, began=time) if time else video))
    return [video for *_, video in sorted(rows, key=lambda row: (places[row[0]], row[1]))]


def entries(catalogue: Catalogue, id: int | None) -> list[Entry]:
    known, indexed, firsts = catalogue.videos(id=id), catalogue.indexed_seconds(id), dict[object, Path]()
    for chapter in filter(None, [chapter_of(path) for path in known] if id else ()):
        known |= catalogue.videos(holding=chapter[0].number)
    listed = [
        Entry(
            video.id,
            video.path,
            round(video.seconds, 3),
            round(indexed.get(video.id, 0), 3),
            video.width,
            video.height,
            state_of(video),
            video.began.time if video.began else None,
            video.began.source if video.began else None,
            firsts.setdefault((chapter_of(video.path) or [video.path])[0], video.path),
            "transcribed" if video.heard and video.sound else "subtitles" if video.worded else None,
        )
        for video in arranged(known.values(), known)
    ]
    return [entry for entry in listed if id in (None, entry.id)]


def follow_moves(catalogue: Catalogue, files: Iterable[Path]) -> None:
    catalogue.follow_moves({path: stamp for path in files if (stamp := stamp_of(path))}, fingerprint)


def whole_library(catalogue: Catalogue) -> tuple[list[Path], list[Path], dict[Path, Video]]:
    """The files that are there; those of them that have changed, or whose headers are unread; and all that it knows."""
    known = catalogue.videos()
    states = {path: state_of(video) for path, video in known.items()}
    if folders := {path.parent for path, state in states.items() if state in ("missing", "changed")}:
        # A file that was only renamed is still in its folder.
        for folder in folders:
            with suppress(OSError):
                follow_moves(catalogue, [path for path in folder.iterdir() if states.get(path) != "indexed"])
        known = catalogue.videos()
        states = {path: state_of(video) for path, video in known.items()}
    if partial := [path for path, state in states.items() if state == "partial"]:
        log.warning("Only partly indexed: %s. Run index to finish.", some(partial))
    present = [video.path for video in usable(known, states, (*PRESENT, "changed"), ())]
    # One that was stopped partway stays so: this call didn't name it.
    due = [
        path for path in present if states[path] == "changed" or (known[path].complete and known[path].sound is None)
    ]
    return present, due, known


def ready(catalogue: Catalogue, paths: list[Path] | None) -> list[Video]:
    """The videos at or under those paths, or else all, that can be searched with no more indexing."""
    named, known = set(paths or ()), catalogue.videos()
    states = {
        path: state_of(video)
        for path, video in known.items()
        if path in named or (not video.reel and (paths is None or not named.isdisjoint(path.parents)))
    }
    return arranged(usable(known, states, PRESENT, named), known)


def usable(
    known: Mapping[Path, Video], states: Mapping[Path, str], wanted: Collection[str], named: Collection[Path]
) -> list[Video]:
    """Those in a wanted state, but for proxies of others. The rest are named, unless a copy is at hand."""
    present = [path for path, state in states.items() if state in wanted]
    here, proxies = {known[path].id for path in present}, proxies_among(present)
    for cause, words in LEFT_OUT.items():
        if left := [path for path, state in states.items() if state == cause and known[path].id not in here]:
            log.warning("Not searched, since " + words, some(left))
    return [known[path] for path in present if path not in proxies or path in named]


def whereabouts(footage: Footage, known: dict[Path, Video]) -> Path:
    """Where the file that a saved summary was chosen from is now."""
    if footage.fingerprint is None:
        return footage.video
    moved = (path for path, video in known.items() if video.fingerprint.hex() == footage.fingerprint)
    for path in (footage.video, *moved):
        if stamp_of(path) and fingerprint(path).hex() == footage.fingerprint:
            return path
    if stamp_of(footage.video) is None:
        raise explained(
            FileError(footage.video, "no such file; if it has moved, index its new place and try again"), known
        )
    advice = 'summarize it again, or delete its "fingerprint" from the summary to use it as it is'
    raise FileError(footage.video, f"has changed since the summary was saved; {advice}")
