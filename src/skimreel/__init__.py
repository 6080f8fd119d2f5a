"""Turn hours of video into the minutes you asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from skimreel.errors import FileError, SkimreelError
from skimreel.moments import Moment

if TYPE_CHECKING:
    from skimreel.library import Library
    from skimreel.results import Summary

__all__ = ["FileError", "Library", "Moment", "SkimreelError", "Summary"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `skimreel --help` doesn't wait for NumPy.
    if name in __all__:
        return getattr(import_module("skimreel.library"), name)
    raise AttributeError(f"module 'skimreel' has no attribute {name!r}")
