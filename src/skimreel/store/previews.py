"""Where pages keep converted video and exports: in the library, so that `forget` finds them even after a crash."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from skimreel.store.database import library_faults

PREFIX = "skimreel-previews-"  # then the process's id. The library's folder may hold a user's own files too


def own_folder(library: Path) -> TemporaryDirectory[str]:
    """Those of pages that are no longer running are erased."""
    import psutil

    with library_faults(library):
        for folder in library.glob(f"{PREFIX}*"):
            if (owner := folder.name.split("-")[2]).isdigit() and not psutil.pid_exists(int(owner)):
                shutil.rmtree(folder, ignore_errors=True)
        return TemporaryDirectory(prefix=f"{PREFIX}{os.getpid()}-", dir=library, ignore_cleanup_errors=True)


def erase_previews(library: Path) -> None:
    """Of every video: a page makes them again."""
    for path in library.glob(f"{PREFIX}*/*"):
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that is being sent
            shutil.rmtree(path) if path.is_dir() else path.unlink()
