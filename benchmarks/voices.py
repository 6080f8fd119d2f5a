"""Synthesized speech, from Piper's public-domain voices."""

import random
import re
import wave
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from huggingface_hub import hf_hub_download
from inputs import Span
from piper import PiperVoice

RATE = 22_050
VOICES = "en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium"


def prose() -> list[str]:
    """The plain sentences of Python's language reference: a lecture whose words keep coming back."""
    text = " ".join(" ".join(topics.values()).replace('"', "").replace("*", "").split())
    found = (each for each in re.split(r"(?<=[.:]) ", text) if re.fullmatch(r"[A-Z][a-z]*,?( [a-z-]+,?){6,30}\.", each))
    return list(dict.fromkeys(found))


def speak(sentences: list[str], seconds: float, path: Path) -> list[Span]:
    """The voices take turns, with a breath between sentences and now and then a long pause."""
    files = ([hf_hub_download("rhasspy/piper-voices", f"{name}.onnx{end}") for end in ("", ".json")] for name in VOICES)
    voices, chance, spans, time = [PiperVoice.load(*each) for each in files], random.Random(0), [], 0.0
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        for number, text in enumerate(sentences):
            pause = np.zeros(round(RATE * (5 if number % 10 == 9 else chance.uniform(0.4, 1))), np.int16)
            said = np.concatenate([each.audio_int16_array for each in voices[number // 2 % 2].synthesize(text)])
            spans.append(Span(text, time + len(pause) / RATE, time + (len(pause) + len(said)) / RATE))
            if (time := spans[-1].end) > seconds:
                return spans[:-1]
            sound.writeframes(pause.tobytes() + said.tobytes())
    return spans
