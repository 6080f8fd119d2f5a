"""Make the benchmarks' videos from the public data sets, with the ffmpeg command. Finished files are reused."""

import csv
import json
import random
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

EVENT_SECONDS = 3.0
SLIDE_SECONDS = 4
X264 = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-sc_threshold", "0"]
HD = "scale=1920:1080,setsar=1,fps=30"


@dataclass(frozen=True)
class Span:
    """A stretch of a video and the words that should find it."""

    text: str
    start: float
    end: float

    def holds(self, seconds: float) -> bool:
        return self.start - 0.001 <= seconds < self.end - 0.001


def ffmpeg(arguments: Sequence[object], output: Path) -> Path:
    if not output.exists():
        partial = output.with_stem(output.stem + "-partial")
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments), partial], check=True)
        partial.rename(output)
    return output


def coco_labels(data: Path) -> tuple[list[str], dict[str, dict[str, float]]]:
    labels = json.loads((data / "coco/labels.json").read_text())
    return labels["concepts"], labels["photos"]


def plant(data: Path, seconds: float, seed: int) -> tuple[list[Span], list[Path]]:
    """For each concept that fills 30% of some photo, that photo and a random time to show it."""
    concepts, photos = coco_labels(data)
    chosen: dict[str, str] = {}
    for concept in concepts:
        photo = max(photos, key=lambda name: photos[name].get(concept, 0))
        # People and tables are in the footage itself, so finding one would prove nothing.
        if photos[photo].get(concept, 0) >= 0.3 and concept not in ("person", "dining table"):
            chosen.setdefault(photo, concept)
    chance = random.Random(seed)
    order = chance.sample(sorted(chosen), len(chosen))
    slot = seconds / len(order)
    starts = [round(slot * n + chance.uniform(2, slot - 5), 2) for n in range(len(order))]
    events = [Span(chosen[photo], start, start + EVENT_SECONDS) for photo, start in zip(order, starts, strict=True)]
    return events, [data / "coco" / photo for photo in order]


def overlays(events: list[Span], first_input: int, scale: str, places: list[str]) -> str:
    """Filters that lead from [v0] to [planted]."""
    steps = [
        f"[{first_input + n}]{scale},setsar=1[p{n}];"
        f"[v{n}][p{n}]overlay={place}:enable='gte(t,{event.start})*lt(t,{event.end})'[v{n + 1}];"
        for n, (event, place) in enumerate(zip(events, places, strict=True))
    ]
    return "".join(steps) + f"[v{len(events)}]null[planted]"


def as_inputs(files: Sequence[Path]) -> list[object]:
    return [argument for file in files for argument in ("-i", file)]


def eight_megabits(keyframe_interval: int) -> list[object]:
    return [*X264, "-b:v", "8M", "-maxrate", "10M", "-bufsize", "16M", "-g", keyframe_interval]


def edited(data: Path, work: Path, keyframe_interval: int) -> tuple[Path, list[Span]]:
    """Two films, upscaled, with full-frame inserts. Cuts get no keyframe of their own, which is the hard case."""
    events, photos = plant(data, 700, seed=keyframe_interval)
    films = [data / "footage/big-buck-bunny.mp4", data / "footage/tears-of-steel.webm"]
    graph = f"[0:v]{HD}[a];[1:v]{HD}[b];[a][0:a][b][1:a]concat=n=2:v=1:a=1[v0][sound];"
    graph += overlays(events, 2, "scale=1920:1080", ["0:0"] * len(events))
    arguments = [*as_inputs(films + photos), "-filter_complex", graph, "-map", "[planted]", "-map", "[sound]"]
    return ffmpeg([*arguments, *eight_megabits(keyframe_interval)], work / f"edited-{keyframe_interval}.mp4"), events


def fixed_camera(data: Path, work: Path) -> tuple[Path, list[Span]]:
    """An empty room, looped for 8 minutes, then 139 s of visitors; with noise, flicker, a clock and small subjects."""
    events, photos = plant(data, 619, seed=1)
    chance = random.Random(2)
    places = [f"{chance.randrange(0, 700)}+30*(t-{event.start}):{chance.randrange(120, 880)}" for event in events]
    graph = (
        "[0:v]trim=0:4,loop=119:40,setpts=N/10/TB[empty];[empty][1:v]concat,"
        f"eq=brightness='0.02*sin(7*t)':eval=frame,{HD}[v0];"
        + overlays(events, 2, "scale=w='sqrt(0.02*1920*1080*a)':h=-2", places)
        + r";[planted]noise=c0s=5:c0f=t,drawtext=text='%{pts\:gmtime\:1700000000}':x=40:y=30:fontsize=48"
        ":fontcolor=white:borderw=2"
    )
    room = data / "footage/fixed-camera-people.mp4"
    arguments = [*as_inputs([room, room, *photos]), "-filter_complex", graph, *eight_megabits(60)]
    return ffmpeg(arguments, work / "fixed-camera.mp4"), events


def joined_clips(data: Path, work: Path) -> tuple[Path, list[Span]]:
    """The captioned clips as one video, with a keyframe each 2 s."""
    with (data / "captioned-clips/captions.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    raw = work / "clips.yuv"
    spans_file = work / "clips.json"
    if not spans_file.exists():
        spans, frame_bytes = [], 298 * 224 * 3 // 2
        with raw.open("wb") as frames:
            for row in rows:
                start = frames.tell() / frame_bytes / 3
                command = ["ffmpeg", "-v", "error", "-i", str(data / f"captioned-clips/{row['video_id']}.mp4")]
                command += ["-vf", "scale=298:224,fps=3,format=yuv420p", "-f", "rawvideo", "-"]
                frames.write(subprocess.run(command, check=True, capture_output=True).stdout)
                spans.append((row["sentence"], start, frames.tell() / frame_bytes / 3))
        ffmpeg(["-s", "298x224", "-r", 3, "-i", raw, *X264, "-crf", 14, "-g", 6], work / "clips.mp4")
        raw.unlink()
        spans_file.write_text(json.dumps(spans))
    return work / "clips.mp4", [Span(*span) for span in json.loads(spans_file.read_text())]


def slide_shows(data: Path, work: Path) -> list[tuple[Path, list[dict[str, float]]]]:
    """Four videos of 32 photos, each with its photos' labels in order."""
    _, photos = coco_labels(data)
    shows = []
    for number in range(4):
        names = sorted(photos)[number::4]
        fit = "scale=768:512:force_original_aspect_ratio=decrease,pad=768:512:-1:-1,setsar=1,format=yuv420p"
        hold = f"loop={SLIDE_SECONDS * 5 - 1}:1"
        graph = "".join(f"[{n}]{fit},{hold},setpts=N/5/TB[s{n}];" for n in range(len(names)))
        graph += "".join(f"[s{n}]" for n in range(len(names))) + f"concat=n={len(names)},setpts=N/5/TB"
        arguments = [*as_inputs([data / "coco" / name for name in names]), "-filter_complex", graph]
        video = ffmpeg([*arguments, "-r", 5, *X264, "-crf", 16, "-g", 10], work / f"slides-{number}.mp4")
        shows.append((video, [photos[name] for name in names]))
    return shows
