"""Users' text, made safe to show."""

import re
from collections.abc import Sequence

# Controls, lone surrogates, line breaks, what XML forbids, and marks that reorder text. Unusual spaces are left alone.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: object) -> str:
    """Names and queries may hold line breaks and terminal escapes, which must show as text."""
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def quoted(texts: list[str], between: str) -> str:
    return f" {between} ".join(text if '"' in text else f'"{text}"' for text in texts)


def some(names: Sequence[object]) -> str:
    return str(names[0]) + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def listed(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
