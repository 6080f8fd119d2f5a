"""Contact sheets: pictures in a grid, each with two lines under it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont, ImageOps

from skimreel.base.progress import Listener
from skimreel.base.text import printable
from skimreel.export.stills import COLOURS, heading, stills, whereabouts
from skimreel.media.picture import Picture
from skimreel.moments import Footage, Moment, places

CAPTION, GAP, COLUMNS = 46, 12, 5  # pixels, but for the last
MOMENT_SIDE, HEAD, BAR = 320, 78, 20
PALE = 190, 190, 196


class Cell(NamedTuple):
    picture: Picture
    title: str
    colour: tuple[int, int, int]
    detail: str


def write_text(
    sheet: Image.Image, place: tuple[int, int], text: str, colour: tuple[int, ...], size: int, room: int
) -> None:
    font, text = ImageFont.load_default(size), text[:200]
    while font.getlength(text) > room:
        text = text.removesuffix("...")[:-1] + "..."
    ImageDraw.Draw(sheet).text(place, text, colour, font)


def grid(cells: Sequence[Cell], size: tuple[int, int], top: int = 0) -> Image.Image:
    """With `top` pixels left free above."""
    columns = max(1, min(COLUMNS, len(cells)), math.isqrt(len(cells) // 2))
    across, down = size[0] + GAP, size[1] + CAPTION + GAP
    sheet = Image.new(
        "RGB", (GAP + columns * across, top + GAP + max(1, -(-len(cells) // columns)) * down), (24, 24, 27)
    )
    for number, cell in enumerate(cells):
        x, y = GAP + number % columns * across, top + GAP + number // columns * down
        sheet.paste(ImageOps.pad(Image.fromarray(cell.picture), size, color=(9, 9, 11)), (x, y))
        write_text(sheet, (x, y + size[1] + 4), cell.title, cell.colour, 18, size[0])
        write_text(sheet, (x, y + size[1] + 27), cell.detail, PALE, 14, size[0])
    return sheet


def write_moments(moments: Sequence[Moment], footage: Sequence[Footage], path: Path, listener: Listener) -> None:
    pictures = stills(moments, MOMENT_SIDE, listener)
    cells = [
        Cell(picture, f"{number}. {printable(moment.label)}", COLOURS[moment.reason], whereabouts(moment))
        for number, (moment, picture) in enumerate(zip(moments, pictures, strict=True), 1)
    ]
    shape = sorted(each.shape[0] / each.shape[1] for each in pictures)[len(pictures) // 2]
    sheet = grid(cells, (MOMENT_SIDE, round(MOMENT_SIDE * min(max(shape, 0.4), 1))), HEAD)
    draw, width = ImageDraw.Draw(sheet), sheet.width - 2 * GAP
    write_text(sheet, (GAP, GAP), heading(moments, footage), (255, 255, 255), 22, width)
    draw.rectangle((GAP, HEAD - BAR - GAP // 2, GAP + width, HEAD - GAP // 2), (58, 58, 64))
    for moment, (left, right) in zip(moments, places(moments, footage), strict=True):
        corners = (
            GAP + left * width,
            HEAD - BAR - GAP // 2,
            GAP + max(right * width - 1, left * width + 1),
            HEAD - GAP // 2,
        )
        draw.rectangle(corners, COLOURS[moment.reason])
    sheet.save(path, "PNG")
