"""Boxes as x, y, width and height."""

from collections.abc import Sequence


def shared_area(a: Sequence[float], b: Sequence[float]) -> float:
    width, height = (max(0, min(a[n] + a[n + 2], b[n] + b[n + 2]) - max(a[n], b[n])) for n in (0, 1))
    return width * height


def overlap(a: Sequence[float], b: Sequence[float]) -> float:
    """Intersection over union."""
    return (shared := shared_area(a, b)) / (a[2] * a[3] + b[2] * b[3] - shared or 1)


def coincide(a: Sequence[float], b: Sequence[float]) -> bool:
    """Whether most of the smaller lies in the larger, and is a fair part of it."""
    smaller, larger = sorted([a[2] * a[3], b[2] * b[3]])
    return shared_area(a, b) >= max(0.6 * smaller, 0.2 * larger)
