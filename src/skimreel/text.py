"""Users' text, made safe to show."""

from collections.abc import Sequence


def printable(text: object) -> str:
    """Names and queries may hold line breaks and terminal escapes, which must show as text."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def quoted(texts: list[str], between: str) -> str:
    return f" {between} ".join(f'"{text}"' for text in texts)


def listed(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
