"""What goes wrong in ways that a user can mend."""

from pathlib import Path


class SkimreelError(Exception):
    """A fault whose message, one line, is meant for the user."""


class FileError(SkimreelError):
    """A fault that concerns one file."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class LibraryError(SkimreelError):
    """A fault in the library's own files, which stops a batch."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"The library in {folder} can't be used: {cause}")
