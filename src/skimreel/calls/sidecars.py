"""Keep the lines of the subtitle files beside videos up to date."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from skimreel.base.errors import FileError
from skimreel.base.recordings import sidecars_in
from skimreel.calls.scope import stamp_of
from skimreel.store.records import Video
from skimreel.store.speech import save_sidecars


def read_changed(library: Path, videos: Sequence[Video]) -> tuple[bool, list[FileError]]:
    """Whether any had changed, and the errors of those that can't be read. They are tried again next time."""

    @cache
    def listing(folder: str) -> dict[str, list[Path]]:
        try:
            return sidecars_in(Path(folder))
        except OSError:
            return {}

    changed, errors = False, []
    for video in videos:
        files = listing(str(video.path.parent)).get(video.path.name, [])
        signature = ",".join(ascii((each.name, (stamp_of(each) or ())[:3])) for each in files)
        if video.sound is None or signature == video.sidecars:
            continue
        from skimreel.media.subtitles import read_sidecar

        tracks = []
        for file in files:
            try:
                tracks.append(read_sidecar(file))
            except FileError as error:
                errors.append(error)
        save_sidecars(library, video.path, signature if len(tracks) == len(files) else "faulty", tracks)
        changed = True
    return changed, errors
