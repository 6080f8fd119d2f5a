"""Indexing speed and memory beside the usual pipeline's, and the planted events that each finds."""

import tempfile
from pathlib import Path

import inputs
from common import SKIMREEL, arguments, run, run_baseline, share

from skimreel import Library
from skimreel.media.facts import read_facts

CASES = {
    "edited": lambda data, work: inputs.edited(data, work, 60),
    "fixed-camera": inputs.fixed_camera,
    "long-gop": lambda data, work: inputs.edited(data, work, 250),
}


def an_hour_of(video: Path, scratch: str) -> Path:
    return inputs.ffmpeg(["-stream_loop", -1, "-i", video, "-t", 3600, "-c", "copy"], Path(scratch, "hour.mp4"))


options = arguments(__doc__, *CASES, "reel")
usual = {}  # s/h
for name in (name for name in CASES if name in options.only):
    video, events = CASES[name](options.data, options.work)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        # Before and after the baseline, since a machine's speed drifts.
        runs = [run([*SKIMREEL, "index", video, "--library", Path(scratch, "0")])]
        best, usual_seconds, usual_memory = run_baseline(video, [event.text for event in events], Path(scratch))
        runs += [run([*SKIMREEL, "index", video, "--library", Path(scratch, name)]) for name in "12"]
        seconds, memory = sorted(runs)[1]
        library = Library(Path(scratch, "0"))
        hours = library.videos()[0].seconds / 3600
        found = [[event.holds(moment.at) for moment in library.search(event.text)] for event in events]
        first = [event.holds(library.search(event.text, weak=True)[0].at) for event in events]
        hour = (
            run([*SKIMREEL, "index", an_hour_of(video, scratch), "--library", Path(scratch, "3")])[0]
            if name != "long-gop"
            else None
        )
    usual[name] = usual_seconds / hours
    print(f"{name}, {hours * 60:.1f} min: {usual_seconds / seconds:.1f}x the baseline's speed")
    print(f"  baseline, start-up aside: {usual_seconds / hours:.0f} s/h, {usual_memory:.2f} GB")
    print(f"  skimreel, whole command:  {seconds / hours:.0f} s/h, {memory:.2f} GB; the median of 3")
    print(f"    the others: {min(runs)[0] / hours:.0f} and {max(runs)[0] / hours:.0f} s/h")
    if hour:
        print(f"  looped for an hour, where start-up counts for little: {hour:.0f} s, {usual[name] / hour:.1f}x")
    print(f"  events among the matches: {share([any(hits) for hits in found])}")
    print(f"  events ranked first: {share(first)}")
    print(
        f"  the same, baseline:  {share([event.holds(at) for event, at in zip(events, best, strict=True)])}", flush=True
    )

if "reel" in options.only:
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        once, _ = inputs.edited(options.data, options.work, 60)
        video = an_hour_of(once, scratch)
        reel = ["-q", "a rabbit", "--resolution", 720, "-o", Path(scratch) / "reel.mp4"]
        seconds, memory = run([*SKIMREEL, "summarize", video, *reel, "--library", scratch])
        if "edited" not in usual:
            usual["edited"] = run_baseline(once, ["a rabbit"], Path(scratch))[1] / read_facts(once).seconds * 3600
    print(f"from an unindexed hour to a 720p reel: {seconds:.0f} s, {memory:.2f} GB")
    print(f"  {seconds / usual['edited']:.2f} of the time that the baseline's rate gives for indexing alone")
