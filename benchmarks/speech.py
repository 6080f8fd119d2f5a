"""Transcription's speed, and how near spoken phrases are found, on an hour of synthesized speech over real footage."""

import json
import logging
import random
import tempfile
from collections import Counter
from dataclasses import astuple

import inputs
import numpy as np
import voices
from common import SKIMREEL, arguments, run, share

from skimreel import Library
from skimreel.base.words import words_of

WORDS, NEAR = 5, 3.0

logging.disable()
options = arguments(__doc__)
footage, clips = inputs.joined_clips(options.data, options.work)
if not (script := options.work / "lecture.json").exists():
    spoken = voices.speak(voices.prose(), 3600, options.work / "lecture.wav")
    script.write_text(json.dumps([astuple(each) for each in spoken]))
spoken = [inputs.Span(*each) for each in json.loads(script.read_text())]
noise = ["-f", "lavfi", "-i", "anoisesrc=c=pink:a=0.02:r=22050:seed=1", "-filter_complex", "[1][2]amix=duration=first"]
sources = ["-i", footage, "-i", options.work / "lecture.wav", *noise]
video = inputs.ffmpeg([*sources, "-c:v", "copy", "-b:a", "48k", "-t", 3600], options.work / "lecture.mp4")

# Five words in a row that are said only once. Their time is told from their place in the sentence.
runs = [
    (" ".join(words[n : n + WORDS]), span.start + (span.end - span.start) * len(" ".join(words[:n])) / len(span.text))
    for span in spoken
    for words in [words_of(span.text)]
    for n in range(len(words) - WORDS + 1)
]
counts = Counter(text for text, _ in runs)
asked = random.Random(0).sample([each for each in runs if counts[each[0]] == 1], 400)[options.half]
clips = [clip for clip in clips[options.half] if clip.end < 3600]

with tempfile.TemporaryDirectory() as scratch:
    library = Library(scratch)

    def pictured() -> str:
        return share([clip.holds(library.search(clip.text, video, weak=True)[0].at) for clip in clips])

    print(f"captions whose clip is first, before transcribing: {pictured()}", flush=True)
    seconds, memory = run([*SKIMREEL, "index", video, "--speech", "--library", scratch])
    print(f"the same, after: {pictured()}")
    talk = sum(each.end - each.start for each in spoken)
    print(
        f"transcribed at {spoken[-1].end / seconds:.1f}x real time, in {memory:.2f} GB; {talk / 60:.0f} min are speech"
    )
    for name, form in ("plain", "{}"), ("in quotation marks", '"{}"'):
        firsts = [(library.search(form.format(text), video, 1), time) for text, time in asked]
        near = [bool(found) and abs(found[0].at - time) <= NEAR for found, time in firsts]
        print(f"phrases, {name}, whose first moment is within {NEAR:g} s: {share(near)}")
    edges = [
        edge
        for text, _ in asked[:20]
        for moment in library.summarize(video, text, "60s").moments
        for edge in (moment.start, moment.end)
    ]
    starts, ends = np.array([(each.start, each.end) for each in spoken]).T
    broken = [((starts + 0.3 < at) & (at < ends - 0.3)).any() for at in edges]
    print(f"cuts over 0.3 s inside a true sentence: {share(broken)}")
