"""Frames as a player shows them. Rotation, mirroring, aspect, fields and colour are made right here."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Self

import av
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import Type
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # height × width × RGB

UNSPECIFIED = 2
# From a signal, ld(0), to light as a share of 1,000 nits, by FFmpeg's number for the transfer (ITU-R BT.2100).
HDR_LIGHT = {
    16: "st(1,pow(ld(0),1/78.84375));10*pow(max(ld(1)-0.8359375,0)/(18.8515625-18.6875*ld(1)),1/0.1593017578)",
    18: "pow(if(lte(ld(0),0.5),ld(0)*ld(0)/3,(exp((ld(0)-0.55991073)/0.17883277)+0.28466892)/12),1.2)",
}
BT2020_TO_BT709 = "1.6605:-0.5876:-0.0728:0:-0.1246:1.1329:-0.0083:0:-0.0182:-0.1006:1.1187"
# Linear in the shadows, with highlights above about 160 nits rolled off; then a display's gamma.
SDR_SIGNAL = "st(1,ld(0)*1000/160);pow(ld(1)/hypot(1,ld(1)),1/2.4)"


@dataclass(frozen=True)
class Geometry:
    """The displayed size, and the steps from stored to displayed: transpose, then the flips."""

    width: int
    height: int
    pixel_aspect: Fraction = Fraction(1)
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: Fraction) -> Self:
        matrix = frame.side_data.get(Type.DISPLAYMATRIX)
        # A stored point (x, y) is shown at (ax + cy, bx + dy).
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        width, height = round(frame.width * pixel_aspect), frame.height
        if abs(b) > abs(a):
            return cls(height, width, pixel_aspect, True, c < 0, b < 0)
        return cls(width, height, pixel_aspect, False, a < 0, d < 0)

    def within(self, long_side: int, short_side: int) -> tuple[int, int]:
        """The displayed size, shrunk if need be to those limits, in even numbers."""
        scale = min(1, long_side / max(self.width, self.height), short_side / min(self.width, self.height))
        return even(self.width * scale), even(self.height * scale)


def even(pixels: float) -> int:
    return max(2, 2 * round(pixels / 2))


class Fitter:
    """Turns a source's frames upright and fits them, whole, on a canvas of BT.709 colour."""

    def __init__(self, geometry: Geometry, size: tuple[int, int], pixels: Literal["rgb24", "yuv420p"]) -> None:
        self.geometry, self.size, self.pixels = geometry, size, pixels
        self._kind: tuple[object, ...] = ()

    def picture(self, frame: av.VideoFrame) -> Picture:
        # A copy: the graph keeps every buffer that it has lent at once, and only the garbage collector frees a graph.
        return np.array(self.fit(frame).to_ndarray(), np.uint8, order="C")

    def fit(self, frame: av.VideoFrame) -> av.VideoFrame:
        colour = (frame.colorspace, frame.color_range, frame.color_trc)
        kind = (frame.width, frame.height, frame.format.name, frame.interlaced_frame, *colour)
        if kind != self._kind:
            self._kind, self._graph = kind, Graph()
            self._graph.threads = 1
            self._graph.link_nodes(*(self._graph.add(*step) for step in self._steps(frame))).configure()
        self._graph.vpush(frame)
        return self._graph.vpull()

    def _steps(self, frame: av.VideoFrame) -> list[tuple[str, str]]:
        geometry = self.geometry
        canvas_width, canvas_height = self.size[::-1] if geometry.transpose else self.size
        aspect = float(frame.width * geometry.pixel_aspect / frame.height)
        width, height = min(canvas_width, even(canvas_height * aspect)), min(canvas_height, even(canvas_width / aspect))
        if canvas_width - width <= 2 and canvas_height - height <= 2:
            width, height = canvas_width, canvas_height

        source = f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/1000"
        steps = [("buffer", f"{source}:colorspace={frame.colorspace}:range={frame.color_range}")]
        if frame.interlaced_frame:
            steps.append(("field", "top"))
        scale = f"{width}:{height}:flags=" + ("area" if self.pixels == "rgb24" else "bicubic")
        if frame.colorspace == UNSPECIFIED:  # players assume this
            scale += ":in_color_matrix=" + ("bt709" if frame.width >= 1280 or frame.height > 576 else "bt601")
        if frame.color_trc in HDR_LIGHT:
            steps += [("scale", scale), ("format", "rgb48le"), curve(HDR_LIGHT[frame.color_trc])]
            steps += [("colorchannelmixer", BT2020_TO_BT709), curve(SDR_SIGNAL)]
            scale = "iw:ih"
        if self.pixels == "yuv420p":
            scale += ":out_color_matrix=bt709:out_range=tv"
        steps += [("scale", scale), ("format", self.pixels)]
        if (width, height) != (canvas_width, canvas_height):
            steps.append(("pad", f"{canvas_width}:{canvas_height}:-1:-1"))
        if geometry.transpose:
            steps.append(("transpose", "cclock_flip"))
        steps += [(name, "") for name, on in (("hflip", geometry.flip_x), ("vflip", geometry.flip_y)) if on]
        return [*steps, ("setsar", "1"), ("buffersink", "")]


def curve(expression: str) -> tuple[str, str]:
    """A filter that maps each channel, as ld(0) from 0 to 1, through the expression."""
    return "lutrgb", ":".join(f"{channel}=st(0,val/maxval);maxval*min(1,({expression}))" for channel in "rgb")
