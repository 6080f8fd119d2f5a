"""Which files a call is about, and which of them need indexing."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from skimreel.errors import FileError
from skimreel.files import fingerprint, natural, videos_in
from skimreel.moments import Footage
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, Video

PRESENT = "indexed", "partial"  # the states in which a file is the very one that was indexed

log = logging.getLogger(__name__)


def stamp_of(path: Path) -> Stamp | None:
    try:
        return Stamp.of(path.stat())
    except (OSError, ValueError):
        return None


def state_of(video: Video) -> str:
    if (stamp := stamp_of(video.path)) is None:
        return "missing"
    if not stamp.untouched_since(video.stamp):
        return "changed"
    return "indexed" if video.complete else "partial"


def expand(paths: Iterable[Path], known: dict[Path, Video]) -> tuple[list[Path], list[FileError]]:
    """The files that those files and folders mean, each once."""
    files: list[Path] = []
    errors: list[FileError] = []
    for path in paths:
        if stamp_of(path) is None or not path.is_dir():
            files.append(path)
            continue
        before = len(files) + len(errors)
        for found in videos_in(path):
            if isinstance(found, FileError):
                errors.append(found)
            elif not is_reel(found, known):
                files.append(found)
        if len(files) + len(errors) == before:
            errors.append(FileError(path, "there are no video files in this folder"))
    return list(dict.fromkeys(files)), errors


def is_reel(path: Path, known: dict[Path, Video]) -> bool:
    """A reel saved beside its sources must not turn up in their next summary."""
    if path in known and state_of(known[path]) != "changed":
        return known[path].reel
    from skimreel.media.source import Source

    with suppress(FileError), Source(path) as source:
        return source.is_reel
    return False


def follow_moves(catalogue: Catalogue, files: Iterable[Path]) -> None:
    catalogue.follow_moves({path: stamp for path in files if (stamp := stamp_of(path))}, fingerprint)


def whole_library(catalogue: Catalogue) -> tuple[list[Video], list[Path]]:
    """The library's videos that can be searched, and the files among them that have changed."""
    known = catalogue.videos()
    states = {path: state_of(video) for path, video in known.items()}
    if folders := {path.parent for path, state in states.items() if state in ("missing", "changed")}:
        # A file that was only renamed is still in its folder.
        for folder in folders:
            with suppress(OSError):
                follow_moves(catalogue, [path for path in folder.iterdir() if states.get(path) != "indexed"])
        known = catalogue.videos()
        states = {path: state_of(video) for path, video in known.items()}
    present = [known[path] for path, state in states.items() if state != "missing"]
    here = {video.id for video in present}
    if missing := [path for path, video in known.items() if video.id not in here]:
        log.warning("Not searched, since missing or unplugged: %s. If moved, index the new place.", some(missing))
    if partial := [path for path, state in states.items() if state == "partial"]:
        log.warning("Only partly indexed: %s. Run index to finish.", some(partial))
    return present, [path for path, state in states.items() if state == "changed"]


def ready(catalogue: Catalogue, paths: list[Path] | None) -> list[Video]:
    """The videos at or under those paths, or else all, that can be searched with no more indexing."""
    named = set(paths or ())
    videos = [
        video
        for path, video in catalogue.videos().items()
        if path in named or (not video.reel and (paths is None or not named.isdisjoint(path.parents)))
    ]
    videos.sort(key=lambda video: natural(str(video.path)))
    states = {video.path: state_of(video) for video in videos}
    usable = [video for video in videos if states[video.path] in PRESENT]
    here = {video.id for video in usable}
    for state, cause in (("missing", "missing or unplugged"), ("changed", "changed after indexing")):
        if left := [video.path for video in videos if states[video.path] == state and video.id not in here]:
            log.warning("Not searched, since %s: %s.", cause, some(left))
    return usable


def whereabouts(footage: Footage, known: dict[Path, Video]) -> Path:
    """Where the file that a saved summary was chosen from is now."""
    if footage.fingerprint is None:
        return footage.video
    moved = (path for path, video in known.items() if video.fingerprint.hex() == footage.fingerprint)
    for path in (footage.video, *moved):
        if stamp_of(path) and fingerprint(path).hex() == footage.fingerprint:
            return path
    if stamp_of(footage.video) is None:
        raise FileError(footage.video, "no such file; if it has moved, index its new place and try again")
    advice = 'summarize it again, or delete its "fingerprint" from the summary to use it as it is'
    raise FileError(footage.video, f"has changed since the summary was saved; {advice}")


def some(paths: list[Path]) -> str:
    return str(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
