"""Turn hours of video into the minutes you asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from skimreel.base.errors import FileError, SkimreelError
from skimreel.moments import Moment

if TYPE_CHECKING:
    from skimreel.attention.metric import semantic_score
    from skimreel.calls.results import Summary
    from skimreel.library import Library
    from skimreel.objects.motion.grouping import group_tracks
    from skimreel.objects.things import TrackedObject

__all__ = [
    "FileError",
    "Library",
    "Moment",
    "SkimreelError",
    "Summary",
    "TrackedObject",
    "group_tracks",
    "semantic_score",
]
_HOMES = {
    "Library": "library",
    "Summary": "calls.results",
    "TrackedObject": "objects.things",
    "group_tracks": "objects.motion.grouping",
    "semantic_score": "attention.metric",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `skimreel --help` doesn't wait for NumPy.
    if name in _HOMES:
        return getattr(import_module(f"skimreel.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'skimreel' has no attribute {name!r}")
