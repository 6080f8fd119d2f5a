"""Rendering a 1080p reel beside the ffmpeg command at the same encoder settings, and the cost of finding cuts."""

import statistics
import tempfile
import time
from pathlib import Path

import inputs
from common import SKIMREEL, arguments, run

from skimreel import Library
from skimreel.media.render import AUDIO_BITS, X264

options = arguments(__doc__)
video, _ = inputs.edited(options.data, options.work, 60)
with tempfile.TemporaryDirectory() as scratch:
    library = Library(scratch)
    library.index(video)
    began = time.perf_counter()
    summary = library.summarize(video, length="60s")
    print(f"choosing {len(summary.moments)} moments and finding their cuts: {time.perf_counter() - began:.1f} s")
    saved, reel = summary.save(Path(scratch) / "summary.json"), Path(scratch) / "reel.mp4"

    # A seek for each moment, so that ffmpeg too decodes only what it needs.
    ffmpeg, graph = ["ffmpeg", "-nostdin", "-v", "error", "-y"], ""
    for n, moment in enumerate(summary.moments):
        ffmpeg += ["-ss", moment.start, "-t", moment.seconds, "-i", video]
        graph += f"[{n}:a]afade=d=0.04,afade=t=out:st={moment.seconds - 0.04}:d=0.04[a{n}];"
    graph += "".join(f"[{n}:v][a{n}]" for n in range(len(summary.moments))) + f"concat=n={len(summary.moments)}:a=1"
    ffmpeg += ["-filter_complex", graph, "-c:v", "libx264", "-preset", X264["preset"], "-crf", X264["crf"], "-r", 30]
    ffmpeg += ["-ar", 48000, "-ac", 2, "-aac_coder", "fast", "-b:a", AUDIO_BITS, "-movflags", "+faststart", reel]
    export = [*SKIMREEL, "export", saved, "-o", reel, "--force", "--library", scratch]
    rounds = [(run(ffmpeg)[0], run(export)[0]) for _ in range(3)]
usual, own = map(statistics.median, zip(*rounds, strict=True))
print(f"{summary.seconds:.0f} s reel: ffmpeg {usual:.1f} s, skimreel export {own:.1f} s, {usual / own:.2f}x its speed")
