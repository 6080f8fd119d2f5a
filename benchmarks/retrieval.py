"""Captions to clips, in the captioned clips joined into one video; and that recall against the cost of indexing."""

from pathlib import Path

import inputs
import numpy as np
from common import SKIMREEL, arguments, run, run_baseline, share, try_each

from skimreel import Library

NAMES = {"baseline": "The usual pipeline", "rival": "materialsearch-core", "skimreel": "skimreel"}


def kept(name: str) -> Path:
    return options.work / f"hits-{name}{'-tuning' * options.tuning_half}.npy"


def others(scratch: Path) -> None:
    """Their hits are kept for the other two parts."""
    for name in "baseline", "rival":
        best, _, _ = run_baseline(video, [clip.text for clip in clips], scratch, name)
        np.save(kept(name), [clip.holds(at) for clip, at in zip(clips, best, strict=True)])


def recall(scratch: Path) -> None:
    library = Library(scratch)
    firsts = [library.search(clip.text, video, weak=True)[0] for clip in clips]
    own = [clip.holds(moment.at) for clip, moment in zip(clips, firsts, strict=True)]
    confident = [hit and moment.reason == "match" for hit, moment in zip(own, firsts, strict=True)]
    shown = [
        any(min(moment.end, clip.end) - max(moment.start, clip.start) >= 1 for moment in summary.moments)
        for clip, summary in ((clip, library.summarize(video, clip.text, "60s")) for clip in clips)
    ]
    print(f"best moment in the clip, with --weak: {share(own)}")
    print(f"the same, confident matches alone: {share(confident)}")
    print(f"a 60 s summary shows 1 s or more of the clip: {share(shown)}", flush=True)
    np.save(kept("skimreel"), own)
    for name in (name for name in ("baseline", "rival") if (kept(name)).exists()):
        hits = np.load(kept(name))
        gains = 100 * (np.array(own, float) - hits)
        print(f"{NAMES[name]}: {share(hits)}")
        print(f"  skimreel gains {gains.mean():+.1f} ± {1.96 * gains.std(ddof=1) / len(gains) ** 0.5:.1f}", flush=True)


def cost(scratch: Path) -> None:
    """On 5 minutes of edited 1080p, and plotted against what `recall` last found."""
    from matplotlib.figure import Figure

    edited, _ = inputs.edited(options.data, options.work, 60)
    part = inputs.ffmpeg(["-i", edited, "-t", 300, "-c", "copy"], scratch / "part.mp4")
    seconds = {name: run_baseline(part, ["a dog"], scratch, name)[1] for name in ("baseline", "rival")}
    seconds["skimreel"] = run([*SKIMREEL, "index", part, "--library", scratch])[0]
    axes = (figure := Figure((6, 3.2), layout="constrained")).subplots()
    for name, taken in seconds.items():
        print(f"{NAMES[name]}: {taken * 12:.0f} s/h")
        hits = 100 * np.load(kept(name))
        spread = 1.96 * hits.std() / len(hits) ** 0.5
        axes.errorbar(taken * 12, hits.mean(), spread, fmt="o", capsize=3)
        side, shift = ("left", 7) if name == "skimreel" else ("right", -7)
        axes.annotate(NAMES[name], (taken * 12, hits.mean()), (shift, -3), textcoords="offset points", ha=side)
    axes.set(xlim=0, xlabel="Seconds to index an hour of 1080p", ylabel="Right clip first, % (95% interval)")
    figure.savefig(options.work / "recall-and-cost.png", dpi=110)


options = arguments(__doc__, "others", "recall", "cost")
video, clips = inputs.joined_clips(options.data, options.work)
clips = clips[options.half]
try_each(options, others, recall, cost)
