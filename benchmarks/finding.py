"""How well `find` finds, with each stage on and off, beside plain SIFT."""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import plain_sift
import props
from common import arguments, share

from skimreel import Library
from skimreel.base.boxes import overlap
from skimreel.objects.method import PRESETS, Method

Hit = tuple[float, props.Box]  # a result's time and box
Find = Callable[[Path, props.Box | None, Path], list[Hit]]

DEFAULT, PAPER = PRESETS["default"], PRESETS["paper"]
SWITCHES = "far_views", "hamming", "burstiness", "consistency", "expansion", "every_second", "stability"
STAGES = {
    **{
        f"{name} {'off' if getattr(DEFAULT, name) else 'on'}": replace(DEFAULT, **{name: not getattr(DEFAULT, name)})
        for name in SWITCHES
    },
    "one word a region": replace(DEFAULT, words_tried=1),
    "stop list on": replace(DEFAULT, stop_list=PAPER.stop_list),
    "paper": PAPER,
}


def average_precision(hits: list[Hit], truth: list[props.Appearance]) -> tuple[float, int]:
    """And the count of false hits. A true one has its time and box (IoU 0.5) right; repeats of one are passed over."""
    found, false, total = set(), 0, 0.0
    for at, box in hits:
        right = {each.start for each in truth if each.holds(at) and overlap(box, each.box) >= 0.5}
        false += not right
        if right - found:
            found |= right
            total += len(found) / (len(found) + false)
    return total / len(truth), false


def located(find: Find) -> str:
    pairs = list(props.viewpoints(options.data, options.work))
    best = [(find(picture, box, video)[:1], truth) for picture, box, video, truth in pairs]
    return f"{sum(overlap(hit[0][1], truth) >= 0.5 for hit, truth in best if hit)} of {len(pairs)}"


def planted(find: Find) -> str:
    precisions, false, seconds = {}, 0, []
    for stage in props.STAGES:
        video, appearances = props.planted(options.data, options.work, stage)
        for number, prop in list(enumerate(props.props(options.data)))[options.half]:
            began = time.perf_counter()
            hits = find(prop, None, video)
            seconds.append(time.perf_counter() - began)
            precision, wrong = average_precision(hits, [each for each in appearances if each.prop == number])
            precisions.setdefault(stage, []).append(precision)
            false += wrong
    every = np.array(list(precisions.values()))
    reach = 1.96 * every.mean(axis=0).std(ddof=1) / every.shape[1] ** 0.5
    stages = ", ".join(f"{stage} {np.mean(each):.3f}" for stage, each in precisions.items())
    took = f"{statistics.median(seconds) * 1000:.0f} ms a query"
    return f"mAP {every.mean():.3f} ± {reach:.3f} ({stages}), {false} false moments, {took}"


def ours(method: Method, picture: Path, box: props.Box | None, video: Path) -> list[Hit]:
    moments = library.find(picture, box, video, None, preset=method)
    return [(each.at, each.box) for each in moments if each.reason == "match"]


def plain(picture: Path, box: props.Box | None, video: Path) -> list[Hit]:
    if video not in described:
        described[video] = list(plain_sift.each_second(video))
    return plain_sift.find(plain_sift.describe(cv2.imread(str(picture)), box), described[video])


def covers() -> None:
    pictures = sorted(options.data.glob("dvd-covers/covers/*.jpg"))
    photos = props.cover_photos(options.data, options.work).resolve()
    others = [options.data / "footage", options.data / "captioned-clips"]
    hidden = [library.find(each, None, [photos, *others], 1) for each in pictures]
    first = [any(m.video == photos and int(m.at) == n and m.box for m in each) for n, each in enumerate(hidden)]
    refused = [not any(m.reason == "match" for m in library.find(each, None, others)) for each in pictures]
    print(f"covers right at rank 1: {share(first)}\ncovers refused without their photos: {share(refused)}")
    wrong = sum(int(at) != n for n, each in enumerate(pictures) for at, _ in ours(DEFAULT, each, None, photos))
    print(f"other covers' photos matched: {wrong}")
    usual = [[at for at, _ in plain(each, None, photos)] for each in pictures]
    print(f"plain SIFT, among the photos alone: {share([each[:1] == [n] for n, each in enumerate(usual)])}")
    print(f"  other covers' photos matched: {sum(at != n for n, each in enumerate(usual) for at in each)}", flush=True)


options = arguments(__doc__, "covers", "default", "stages", "plain")
described: dict[Path, list[plain_sift.Described]] = {}
rows: dict[str, Find] = {"default": partial(ours, DEFAULT)} if "default" in options.only else {}
rows |= {name: partial(ours, method) for name, method in STAGES.items() if "stages" in options.only}
rows |= {"plain SIFT": plain} if "plain" in options.only else {}
library = Library(options.work / "library")
if "covers" in options.only:
    covers()
for name, find in rows.items():
    print(f"{name}: viewpoints {located(find)}; planted {planted(find)}", flush=True)
