"""How long work tells a caller where it is."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    task: str  # such as "Indexing", "Tracking" or "Rendering"
    done: float
    total: float
    unit: str = "seconds"  # of video; in training, "epochs" or "queries"


Listener = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The listener of a caller who gave none."""
