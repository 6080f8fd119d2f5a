"""A query picture as a viewer shows it: upright, in 8-bit RGB, and on grey where it is transparent."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import PathLike, check_readable, resolve
from skimreel.base.times import clock
from skimreel.moments import Box

# Not all that Pillow reads: some formats start other programs.
FORMATS = "JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM"
BACKDROP = 128, 128, 128  # black and white artwork both stand out from it
UNNAMED = "the picture"

PictureLike = PathLike | NDArray[Any]


class Frame(np.ndarray[Any, np.dtype[np.uint8]]):
    """A video's picture that knows where it is from. A crop or a copy of it doesn't."""

    origin: tuple[Path, float] | None = None


@dataclass(frozen=True)
class Photo:
    name: str
    picture: NDArray[np.uint8]
    box: Box  # what is looked for
    origin: tuple[Path, float] | None  # a video and a time

    @property
    def crop(self) -> NDArray[np.uint8]:
        x, y, width, height = self.box
        return self.picture[y : y + height, x : x + width]


def read_photo(source: PictureLike, box: Sequence[float] | None = None) -> Photo:
    """Without a box, all that isn't transparent is looked for."""
    if not isinstance(source, str | os.PathLike | np.ndarray):
        raise SkimreelError(f"A picture must be a path or a NumPy array, not {type(source).__name__}.")
    path = None if isinstance(source, np.ndarray) else resolve(source)
    image = from_array(np.asarray(source)) if path is None else from_file(path)
    origin = source.origin if isinstance(source, Frame) else None
    name = f"{origin[0].name} at {clock(origin[1], 1)}" if origin else path.name if path else UNNAMED
    name = name.encode(errors="replace").decode()
    left, top, right, bottom = 0, 0, *image.size
    if image.mode.startswith(("I", "F")):  # 16 or 32 bits of grey, which `convert` would clip
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray((levels * (255 / max(levels.max(), 1e-9))).astype(np.uint8))
    if image.has_transparency_data:
        layer, image = image.convert("RGBA"), Image.new("RGB", image.size, BACKDROP)
        image.paste(layer, mask=layer)
        if not (opaque := layer.getbbox()):
            raise SkimreelError(f"There is nothing to look for in {name}: all of it is transparent.")
        left, top, right, bottom = opaque
    chosen = (left, top, right - left, bottom - top) if box is None else checked(box, image.size, name)
    return Photo(name, np.asarray(image if image.mode == "RGB" else image.convert("RGB")), chosen, origin)


def from_array(array: NDArray[Any]) -> Image.Image:
    if array.dtype != np.uint8 or not array.size or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise SkimreelError("A picture given as an array must be height × width bytes of grey, RGB or RGBA.")
    return Image.fromarray(array)


def from_file(path: Path) -> Image.Image:
    check_readable(path)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            ImageOps.exif_transpose(image, in_place=True)
            return image
    except Image.DecompressionBombError as error:
        raise FileError(path, f"has more than {2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise FileError(path, "not a picture in JPEG, PNG, WebP, AVIF, TIFF, BMP or GIF") from error
    except Exception as error:  # each decoder has its own kinds for damaged data
        raise FileError(path, f"the picture is damaged or cut off ({error})") from error


def checked(box: Sequence[float], size: tuple[int, int], name: str) -> Box:
    try:
        x, y, width, height = map(float, box)
    except (TypeError, ValueError):
        x = y = width = height = math.nan
    if not math.isfinite(x + y + width + height) or min(width, height) < 1:
        raise SkimreelError(f"Bad box {box!r}: it must be x, y, width and height in pixels, with sides of 1 or more.")
    left, top, right, bottom = map(round, (x, y, x + width, y + height))
    if min(left, top) < 0 or right > size[0] or bottom > size[1]:
        given = ",".join(f"{each:g}" for each in (x, y, width, height))
        raise SkimreelError(f"The box {given} reaches outside {name}, which is {size[0]}x{size[1]}.")
    return left, top, max(1, right - left), max(1, bottom - top)
