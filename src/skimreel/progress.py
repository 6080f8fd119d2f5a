"""How long work tells a caller where it is."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    task: str  # "Indexing", "Indexing objects", "Tracking", "Matching objects", "Finding cuts" or "Rendering"
    done: float  # seconds of video, as is the next
    total: float


Listener = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The listener of a caller who gave none."""
