"""Captions to clips, in the captioned clips joined into one video."""

import tempfile
from pathlib import Path

import inputs
import numpy as np
from common import arguments, run_baseline, share

from skimreel import Library

options = arguments(__doc__)
video, clips = inputs.joined_clips(options.data, options.work)
clips = clips[options.half]
with tempfile.TemporaryDirectory() as scratch:
    best, _, _ = run_baseline(video, [clip.text for clip in clips], Path(scratch))
    usual = [clip.holds(at) for clip, at in zip(clips, best, strict=True)]
    library = Library(scratch)
    firsts = [library.search(clip.text, video, weak=True)[0] for clip in clips]
    own = [clip.holds(moment.at) for clip, moment in zip(clips, firsts, strict=True)]
    confident = [hit and moment.reason == "match" for hit, moment in zip(own, firsts, strict=True)]
    shown = [
        any(min(moment.end, clip.end) - max(moment.start, clip.start) >= 1 for moment in summary.moments)
        for clip, summary in ((clip, library.summarize(video, clip.text, "60s")) for clip in clips)
    ]
gains = 100 * (np.array(own, float) - usual)
print(f"best moment in the clip, baseline: {share(usual)}")
print(f"the same, skimreel with --weak:    {share(own)}")
print(f"  difference: {gains.mean():+.1f} ± {1.96 * gains.std(ddof=1) / len(gains) ** 0.5:.1f} points")
print(f"the same, confident matches alone: {share(confident)}")
print(f"a 60 s summary shows 1 s or more of the clip: {share(shown)}")
