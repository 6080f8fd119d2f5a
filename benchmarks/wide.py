"""Every feature through the command, the library and the page, on inputs that nothing was tuned to.

Each time is set beside a floor that is measured in the same run: the decoding, encoding and model runs that the task
can't do without. The list is sorted by how far above its floor each one is.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.request import Request, urlopen

import cv2
import inputs
import numpy as np
from common import SKIMREEL, arguments, run

from skimreel import Library
from skimreel.base.workers import worker_count
from skimreel.encoders.siglip import embed_picture, embed_text
from skimreel.store.records import VECTOR

LENGTH = 8  # seconds of a summary
rows: list[tuple[str, str, str, float, float]] = []


def looped(name: str, source: str, seconds: int, *coding: object) -> Path:
    once = inputs.ffmpeg(
        ["-i", options.data / "footage" / source, "-t", seconds, *coding], options.work / f"once-{name}"
    )
    return inputs.ffmpeg(["-stream_loop", 7, "-i", once, "-c", "copy"], options.work / name)


def short_clips() -> Path:
    if not (folder := options.work / "short-clips").exists():
        folder.mkdir()
        joined = inputs.joined_clips(options.data, options.work)[0]
        segments = ["-f", "segment", "-reset_timestamps", 1, folder / "%d.mp4"]
        run(["ffmpeg", "-i", joined, "-c", "copy", "-t", 4000, *segments])
    return folder


HEVC = ["-c:v", "libx265", "-preset", "ultrafast", "-b:v", "40M", "-g", 30, "-x265-params", "log-level=none"]
INPUTS: dict[str, Callable[[], Path]] = {
    "10-s": lambda: inputs.ffmpeg(
        ["-i", options.data / "footage/dog.mp4", "-t", 10, "-c", "copy"], options.work / "10.mp4"
    ),
    "4k-hevc": lambda: looped("4k.mp4", "dashcam.mp4", 4, "-s", "3840x2160", *HEVC),
    "60-fps": lambda: looped("60.mp4", "handheld-box.mp4", 8, "-s", "1920x1080", "-r", 60, *inputs.eight_megabits(60)),
    "screen": lambda: looped("screen.mp4", "screencast.ogg", 8, "-an", "-s", "1920x1080", "-r", 30, *inputs.X264),
    "hour": lambda: inputs.joined_clips(options.data, options.work)[0],
    "2000-clips": short_clips,
}


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def ffmpeg(*given: object) -> float:
    return max(0.005, run(["ffmpeg", "-nostdin", *given, "-an", "-f", "null", "-"])[0] - run(["ffmpeg", "-version"])[0])


def flow(*frames: np.ndarray) -> float:
    """Of 1,000 corners, one way between two frames."""
    before, after = (cv2.resize(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY), (854, 480)) for each in frames)
    corners = cv2.goodFeaturesToTrack(before, 1000, 0.001, 7)
    return min(timed(lambda: cv2.calcOpticalFlowPyrLK(before, after, corners, None, winSize=(15, 15))) for _ in "123")


@cache
def start_up() -> float:
    return min(run([sys.executable, "-c", "import numpy, onnxruntime"])[0] for _ in range(3))


@contextmanager
def page(folder: Path) -> Iterator[Callable[..., dict]]:
    """Asks as the page does, and waits for the job if it gets one."""
    command = [*SKIMREEL, "serve", "--port", "0", "--library", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        address = server.stdout.readline().decode().strip()

        def ask(path: str, body: dict | None = None) -> dict:
            request = Request(address + path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
            with urlopen(request) as response:
                answer = json.load(response)
            while answer.get("state") == "running" and not path.startswith("api/jobs"):
                time.sleep(0.02)
                answer = ask(f"api/jobs/{answer['id']}")
            assert not answer.get("error"), answer
            return answer

        try:
            yield ask
        finally:
            server.terminate()


def measure(name: str, path: Path, scratch: Path) -> None:
    folder, small = scratch / "library", name not in ("hour", "2000-clips")
    video = inputs.joined_clips(options.data, options.work)[0] if path.is_dir() else path
    library = Library(folder)

    def note(task: str, floor: float, command: list | None, call: Callable | None, request: Callable | None) -> None:
        if command:
            rows.append((task, "command", name, run([*SKIMREEL, *command, "--library", folder])[0], floor + start_up()))
        rows.extend(
            (task, way, name, timed(work), floor) for way, work in (("library", call), ("page", request)) if work
        )

    note("index", 0, ["index", path], None, None)
    vectors = next(folder.glob("*.vectors")).stat().st_size / VECTOR.itemsize
    keyframes = ffmpeg("-skip_frame", "nokey", "-threads", 1, "-i", video) / worker_count()
    floor = keyframes + vectors * PICTURE / worker_count()
    rows[-1] = *rows[-1][:-1], floor + start_up()
    decode, frame = ffmpeg("-t", LENGTH, "-i", video), library.frame(video, 1)
    encode = ffmpeg("-t", LENGTH, "-i", video, "-vf", "scale=-2:'min(ih,1080)'", *inputs.X264, "-crf", 21)
    regions = timed(lambda: cv2.SIFT.create(1500).detectAndCompute(cv2.resize(frame, (960, 540)), None))
    cv2.imwrite(photo := scratch / "photo.png", frame[..., ::-1])
    if small:
        with page(scratch / "by-page") as ask:
            request = lambda: ask("api/index", {"path": str(path)})  # noqa: E731
            note("index", floor, None, lambda: Library(scratch / "by-call").index(path), request)

    with page(folder) as ask:
        library.search("warming up"), ask("api/search", {"text": "warming up"})
        note("rescan", 0.001, ["index", path], lambda: library.index(path), None)
        note("list", 0.001, ["list"], library.videos, lambda: ask("api/library"))
        words = f"a dog, {name}"
        note(
            "search", TEXT, ["search", words], lambda: library.search(words), lambda: ask("api/search", {"text": words})
        )
        saved = scratch / "summary.json"
        command = ["summarize", path, "--length", LENGTH, "-o", saved]
        request = lambda: ask("api/summary/exact", {"seconds": LENGTH})  # noqa: E731
        note("summarize", decode, command, lambda: library.summarize(path, None, LENGTH), request)
        summary, moments = library.load(saved), request()["result"]["moments"]
        for suffix, floor in ("mp4", encode), ("html", decode / LENGTH * len(moments)), ("otio", 0.001):
            note(
                f"export {suffix}",
                floor,
                ["export", saved, "-o", scratch / f"a.{suffix}"],
                lambda suffix=suffix: summary.save(scratch / f"b.{suffix}"),
                lambda suffix=suffix: ask("api/export", {"moments": moments, "format": suffix}),
            )
        if small:  # finding_speed.py and tracking.py have hours
            seconds = library.videos()[0].seconds
            note("index objects", keyframes + regions * seconds / 2, ["index", path, "--objects"], None, None)
            request = lambda: ask("api/find", {"video": 1, "at": 1})  # noqa: E731
            library.find(photo), request()
            note("find", regions, ["find", "--image", photo], lambda: library.find(photo), request)
            floor = ffmpeg("-t", 10, "-i", video) + 10 * regions + 600 * flow(frame, library.frame(video, 1.05))
            note("objects", floor, ["objects", path, "--end", 5], None, None)
            request = lambda: ask("api/objects", {"video": 1, "end": 5})  # noqa: E731
            note("objects again", 0.001, ["objects", path, "--end", 5], lambda: library.objects(path, 0, 5), request)
    note("forget", 0.001, ["forget", path], None, None)


options = arguments(__doc__, *INPUTS)
paths = {name: INPUTS[name]() for name in options.only}
PICTURE = min(timed(lambda: embed_picture(np.zeros((224, 224, 3), np.uint8))) for _ in range(5))
TEXT = min(timed(lambda n=n: embed_text(str(n))) for n in range(5))
helped = min(run([*SKIMREEL, "--help"])[0] for _ in range(7))
rows.append(("--help", "command", "", helped, min(run([sys.executable, "-c", ""])[0] for _ in range(7))))
for name, path in paths.items():
    print(f"Timing {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        measure(name, path.resolve(), Path(scratch).resolve())
print(f"{'Task':14}{'Through':9}{'Input':12}{'Seconds':>8}{'Floor':>8}{'Above':>8}{'Ratio':>8}")
for task, way, name, seconds, floor in sorted(rows, key=lambda row: row[4] - row[3]):
    print(f"{task:14}{way:9}{name:12}{seconds:8.2f}{floor:8.2f}{seconds - floor:8.2f}{seconds / floor:8.1f}")
