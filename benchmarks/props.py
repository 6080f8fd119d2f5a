"""Make the videos in which `find` looks for objects. Finished files are reused."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
from inputs import X264, ffmpeg

RATE, SLOT_SECONDS, SHOWN_SECONDS = 10, 4, 3
APPEARANCES = 5  # of each prop
SIDES = 80, 400  # pixels along a planted prop's long side
STAGES = {"720p": (1280, 720, 1), "720p-busy": (1280, 720, 2), "1080p": (1920, 1080, 1)}  # size, and tiles a side

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Appearance:
    prop: int
    start: float
    side: float
    box: Box

    def holds(self, seconds: float) -> bool:
        return self.start - 0.001 <= seconds < self.start + SHOWN_SECONDS


def bounds(corners: np.ndarray) -> Box:
    return (*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())


def cover_photos(data: Path, work: Path) -> Path:
    """Photo n + 1 shows from second n."""
    fit = "scale=800:600:force_original_aspect_ratio=decrease,pad=800:600:-1:-1,fps=10"
    photos = ["-framerate", 1, "-i", data / "dvd-covers/photos/%03d.jpg"]
    return ffmpeg([*photos, "-vf", fit, *X264, "-g", 20], work / "cover-photos.mp4")


def viewpoints(data: Path, work: Path) -> Iterator[tuple[Path, Box, Path, Box]]:
    """Picture 1 and its middle third; a video of one other picture, and where that third lies in it."""
    for scene in sorted(path.parent for path in data.glob("viewpoints/*/1.jpg")):
        height, width = cv2.imread(str(scene / "1.jpg")).shape[:2]
        x, y = width // 3, height // 3
        corners = np.array([[[x, y], [2 * x, y], [2 * x, 2 * y], [x, 2 * y]]], float)
        for number, homography in json.loads((scene / "homographies.json").read_text()).items():
            even = "crop=iw-mod(iw\\,2):ih-mod(ih\\,2):0:0"
            still = ["-loop", 1, "-i", scene / f"{number}.jpg", "-t", 1, "-r", 5, "-vf", even]
            video = ffmpeg([*still, *X264], work / f"view-{scene.name}-{number}.mp4")
            truth = bounds(cv2.perspectiveTransform(corners, np.array(homography))[0])
            yield scene / "1.jpg", (x, y, x, y), video, truth


def props(data: Path) -> list[Path]:
    """Twenty covers, which are rich in print, and twenty photos of anything."""
    return sorted(data.glob("dvd-covers/covers/*.jpg"))[::5] + sorted(data.glob("coco/*.jpg"))[::6][:20]


def backdrop(data: Path, width: int, height: int, skip: int) -> Iterator[np.ndarray]:
    def frames(name: str) -> Iterator[np.ndarray]:
        capture = cv2.VideoCapture(str(data / "footage" / name))
        while all(capture.grab() for _ in range(round(capture.get(cv2.CAP_PROP_FPS) / RATE))):
            yield capture.retrieve()[1]

    names = ["dog.mp4", "tears-of-steel.webm", "dashcam.mp4", "handheld-box.mp4", "big-buck-bunny.mp4"]
    for frame in islice(chain.from_iterable(map(frames, names)), skip, None):
        yield cv2.resize(frame, (width, height), interpolation=cv2.INTER_CUBIC)


def staged(picture: np.ndarray, side: float, chance: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The prop turned, tilted, relit, perhaps blurred and partly hidden: its pixels, opacity and corners."""
    scale = side / max(picture.shape[:2])
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
    height, width = picture.shape[:2]
    flat = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    turn = cv2.getRotationMatrix2D((0, 0), chance.uniform(-30, 30), 1)[:, :2]
    tilt = chance.permutation([1, np.cos(np.radians(chance.uniform(0, 45)))])
    corners = (flat * tilt + chance.uniform(-0.08, 0.08, (4, 2)) * [width, height]) @ turn.T
    corners = (corners - corners.min(axis=0) + 4).astype(np.float32)
    opacity = np.ones((height, width), np.float32)
    if chance.random() < 0.5:
        hidden = np.rot90(opacity, chance.integers(4))
        hidden[: round(len(hidden) * chance.uniform(0.1, 0.35))] = 0
    lit = picture * chance.uniform(0.6, 1.05) + chance.uniform(0, 25)
    layers = np.dstack([lit * opacity[..., None], opacity]).astype(np.float32)
    size = np.ceil(corners.max(axis=0) + 4).astype(int)
    layers = cv2.warpPerspective(layers, cv2.getPerspectiveTransform(flat, corners), size)
    if chance.random() < 0.5:
        layers = cv2.GaussianBlur(layers, (0, 0), chance.uniform(0.6, 1.6))
    return layers[..., :3], layers[..., 3:], corners


def planted(data: Path, work: Path, stage: str) -> tuple[Path, list[Appearance]]:
    """Real footage with two props at a time laid over it, encoded anew. A busy stage is four videos side by side."""
    video, record = work / f"planted-{stage}.mp4", work / f"planted-{stage}.json"
    if not record.exists():
        width, height, tiles = STAGES[stage]
        chance = np.random.default_rng(width + tiles)
        pictures = [cv2.imread(str(path)) for path in props(data)]
        order = np.tile(chance.permutation(len(pictures)), APPEARANCES).reshape(-1, 2).tolist()
        streams = [backdrop(data, width // tiles, height // tiles, 900 * n) for n in range(tiles**2)]
        command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{width}x{height}"]
        command += ["-r", RATE, "-i", "-", *X264, "-crf", 26, "-g", 2 * RATE, video]
        appearances = []
        with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE) as encoder:
            for slot, pair in enumerate(order):
                shown = []
                for half, prop in enumerate(pair):
                    side = float(np.exp(chance.uniform(*np.log(SIDES))))
                    pixels, opacity, corners = staged(pictures[prop], side, chance)
                    x = half * width // 2 + chance.integers(width // 2 - pixels.shape[1])
                    y, first = chance.integers(height - pixels.shape[0]), int(chance.integers(RATE))
                    shown.append((np.s_[y : y + pixels.shape[0], x : x + pixels.shape[1]], pixels, opacity, first))
                    appearances.append(
                        (prop, slot * SLOT_SECONDS + first / RATE, side, bounds(np.add(corners, [x, y])))
                    )
                for number in range(SLOT_SECONDS * RATE):
                    frame = np.vstack([np.hstack([next(each) for each in streams[n::tiles]]) for n in range(tiles)])
                    for place, pixels, opacity, first in shown:
                        if first <= number < first + SHOWN_SECONDS * RATE:
                            frame[place] = (frame[place] * (1 - opacity) + pixels).clip(0, 255)
                    encoder.stdin.write(frame.tobytes())
        record.write_text(json.dumps(appearances))
    return video, [Appearance(*each) for each in json.loads(record.read_text())]
