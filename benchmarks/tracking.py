"""How well and how fast `objects` tracks, and what its objects add to a box query."""

import tempfile
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from common import SKIMREEL, arguments, run
from inputs import X264, ffmpeg

from skimreel import Library
from skimreel.indexing.tracking import pictures, tracked
from skimreel.media.source import Source
from skimreel.objects.method import PRESETS
from skimreel.objects.motion.tracker import Tracker

RATE = 24
WRONG = 3  # pixels
FACES = {"lid": (200, 80, 200, 90), "long side": (210, 190, 110, 70), "end": (385, 195, 65, 70)}  # at 5 s


def davis() -> None:
    """In each frame, the top object's points against those on the mask of all tracks of two frames or more."""
    scores = []
    for folder in sorted(options.data.glob("davis/*/")):
        frames = ["-framerate", RATE, "-i", folder / "%05d.jpg", *X264, "-crf", 16]
        video = ffmpeg(frames, options.work / f"davis-{folder.name}.mp4")
        masks = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) > 0 for path in sorted(folder.glob("*.png"))]
        with tempfile.TemporaryDirectory() as scratch, Source(video) as source:
            things = Library(scratch).objects(video)
            every = tracked(source, 0, source.ticks(len(masks) / RATE), PRESETS["default"])[0].points()[1]
        every = every[(~np.isnan(every[..., 0])).sum(axis=1) >= 2]
        own = {round(time * RATE): points for time, points in things[0].points.items()} if things else {}
        right = [on(mask, own.get(n, np.zeros((0, 2))) - 0.5) for n, mask in enumerate(masks)]
        possible = sum(on(mask, every[:, n]).sum() for n, mask in enumerate(masks))
        hits = np.concatenate(right)
        precision, recall = hits.sum() / max(1, len(hits)), hits.sum() / possible
        scores.append(2 * precision * recall / max(precision + recall, 1e-9))
        listed = ", ".join(each.name for each in things)
        print(f"{folder.name}: F1 {scores[-1]:.3f}, precision {precision:.3f}, recall {recall:.3f}; {listed}")
    print(f"mean F1 {np.mean(scores):.3f}")


def on(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = np.rint(points[~np.isnan(points[:, 0])]).astype(int).T
    return mask[y, x]


def repair() -> None:
    """Real footage has no true tracks, so a link is called wrong where dense flow (DIS) ends elsewhere."""
    clips = {"handheld-box.mp4": 2, "dog.mp4": 1, "dashcam.mp4": 1, "tears-of-steel.webm": 5, "big-buck-bunny.mp4": 100}
    referee, results = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), {}
    for name, start in clips.items():
        with Source(options.data / "footage" / name) as source:
            frames = islice(pictures(source, source.ticks(start), source.ticks(start + 10)), 100)
            greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for _, picture in frames]
        flows = [referee.calc(a, b, None) for a, b in pairwise(greys)]
        for preset, method in PRESETS.items():
            lengths = []
            for mended in False, True:
                tracker = Tracker(replace(method, repair=mended))
                for grey in greys:
                    tracker.add(grey)
                points = tracker.points()[1]
                seen = (~np.isnan(points[..., 0])).sum(axis=1)
                lengths.append(seen[seen > 1].mean())
            results.setdefault(preset, []).append([*lengths, lengths[1] / lengths[0], *disputed(points, flows)])
    for preset, rows in results.items():
        before, after, gain = np.mean(rows, axis=0)[:3]
        links, wrong, gaps, wrong_gaps = np.sum(rows, axis=0)[3:]
        each = ", ".join(f"{row[2]:.2f}" for row in rows)
        print(f"{preset}: {before:.1f} to {after:.1f} frames, {gain:.2f}x ({each});", end=" ")
        print(f"wrong: {wrong / links:.1%} of {links:.0f} links, {wrong_gaps / gaps:.1%} of the {gaps:.0f} over gaps")


def disputed(points: np.ndarray, flows: list[np.ndarray]) -> tuple[int, int, int, int]:
    """The counts of links and of wrong ones, and the same for those over gaps."""
    expected, gap, links = points[:, 0].copy(), np.zeros(len(points), bool), []
    for flow, places in zip(flows, points.transpose(1, 0, 2)[1:], strict=True):
        x, y = np.rint(np.nan_to_num(expected)).astype(int).clip(0, np.subtract(flow.shape[1::-1], 1)).T
        expected += flow[y, x]
        miss, seen = np.linalg.norm(places - expected, axis=1), ~np.isnan(places[:, 0])
        links.append(np.stack([gap, miss > WRONG])[:, ~np.isnan(miss)])
        expected[seen], gap = places[seen], ~seen
    bridged, wrong = np.hstack(links)
    return len(wrong), wrong.sum(), bridged.sum(), wrong[bridged].sum()


def speed() -> None:
    film = ["-stream_loop", 5, "-i", options.data / "footage/big-buck-bunny.mp4", "-an", "-vf", "scale=854:480,fps=30"]
    for seconds in 60, 600:
        video = ffmpeg([*film, "-ss", 30, "-t", seconds, *X264, "-g", 60], options.work / f"480p-{seconds}.mp4")
        with tempfile.TemporaryDirectory() as scratch:
            took, memory = run([*SKIMREEL, "objects", video, "--library", scratch])
            size = sum(path.stat().st_size for path in Path(scratch).iterdir()) / seconds * 0.0036
            again = run([*SKIMREEL, "objects", video, "--library", scratch])[0]
        print(f"{seconds} s: {seconds / took:.2f}x real time, {memory:.2f} GB, {size:.0f} MB/h; again {again:.1f} s")


def handheld() -> None:
    """A box on each face in the video's first half, asked of its second half, and of footage without the box."""
    video, library = options.data / "footage/handheld-box.mp4", Library(options.work / "library")
    first = ffmpeg(["-i", video, "-t", 7.5, "-an", *X264], options.work / "handheld-first.mp4")
    second = ffmpeg(["-i", video, "-ss", 7.5, "-t", 7.5, "-an", *X264], options.work / "handheld-second.mp4")
    others = [path for path in options.data.glob("footage/*") if path != video] + [options.data / "captioned-clips"]
    for face, box in FACES.items():
        for track in False, True:
            found, false = (
                [m for m in library.find(library.frame(first, 5), box, paths, None, track=track) if m.reason == "match"]
                for paths in (second, others)
            )
            seconds = sum(each.seconds for each in found)
            print(f"{face}, {'tracked' if track else 'plain'}: {seconds:.1f} of 7.5 s, {len(false)} false moments")


options = arguments(__doc__, "davis", "repair", "handheld", "speed")
for part in davis, repair, handheld, speed:
    if part.__name__ in options.only:
        part()
