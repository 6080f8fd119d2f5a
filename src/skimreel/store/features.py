"""Features that a motion model gave for a video's 5 s shots, kept in blocks until the video changes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skimreel.store.database import transaction
from skimreel.store.records import Video


def stored_blocks(folder: Path, video: Video, kind: str) -> dict[int, NDArray[np.float32]]:
    """By the number of their first shot."""
    with transaction(folder) as db:
        found = db.execute(
            """SELECT first, shots, numbers FROM features JOIN videos ON id = video
            WHERE video = ? AND kind = ? AND features.content = videos.content""",
            [video.id, kind],
        )
        return {first: np.frombuffer(numbers, "<f4").reshape(shots, -1) for first, shots, numbers in found}


def add_block(folder: Path, video: Video, kind: str, first: int, rows: NDArray[np.float32]) -> None:
    """Nothing is stored if the video has been changed or forgotten meanwhile."""
    with transaction(folder, write=True) as db:
        db.execute(
            "REPLACE INTO features SELECT id, ?, ?, content, ?, ? FROM videos WHERE id = ? AND revision = ?",
            [kind, first, len(rows), rows.astype("<f4").tobytes(), video.id, video.revision],
        )
