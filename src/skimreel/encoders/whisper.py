"""Speech to words, with Whisper on CTranslate2. Its model is built straight from the published weights."""

import json
import os
import shutil
from bisect import bisect
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import skimreel.encoders.runtime  # noqa: F401 (silence is found with ONNX Runtime, whose reporting that turns off)
from skimreel.base.errors import SkimreelError
from skimreel.base.text import listed
from skimreel.encoders.model import Published
from skimreel.moments import Line

RATE = 16_000
REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
DEFAULT_MODEL = "small"
COPIED = "tokenizer.json", "preprocessor_config.json"
WINDOW, PAUSE = 30 * RATE, RATE * 7 // 10  # samples; a pause is longer than a comma's
LATE = 0.2  # seconds
SILENT = 1e-4  # of full scale
REPETITIVE = 2.4  # how well text compresses where Whisper is stuck in a loop

Voice = NDArray[np.float32]  # mono, at RATE


@dataclass(frozen=True)
class Ear:
    model: str
    chosen: bool  # by the user, who then wants no other's transcript
    language: str | None

    @classmethod
    def of(cls, language: str | None) -> Self:
        if not find_spec("faster_whisper"):  # to import it is slow, and all may be transcribed already
            raise ModuleNotFoundError(name="faster_whisper")
        model = os.environ.get("SKIMREEL_WHISPER")
        if model and model not in REVISIONS:
            raise SkimreelError(f"Bad SKIMREEL_WHISPER {model!r}: it must be {listed(list(REVISIONS))}.")
        code = None if language is None else language.strip().lower().replace("_", "-").partition("-")[0]
        if code is not None and not is_known(code, model):
            raise SkimreelError(f"Bad language {language!r}: give the code of one that Whisper knows, like en or ja.")
        return cls(model or DEFAULT_MODEL, bool(model), code)


def is_known(language: str, model: str | None) -> bool:
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    return language in _LANGUAGE_CODES and (language != "yue" or model == "large-v3-turbo")


def speech_in(track: Voice) -> list[tuple[int, int]]:
    """The samples between which someone speaks."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    if (peak := np.abs(track).max(initial=0)) < SILENT:
        return []
    options = VadOptions(min_speech_duration_ms=200, min_silence_duration_ms=700, speech_pad_ms=250)
    return [(each["start"], each["end"]) for each in get_speech_timestamps(track / max(peak, 0.02), options)]


def transcribe(voice: Voice, spans: list[tuple[int, int]], ear: Ear) -> list[Line]:
    """Each word said in those samples. Decoding is greedy and never sampled, so it is the same on every run."""
    from faster_whisper import BatchedInferencePipeline
    from faster_whisper.vad import SpeechTimestampsMap

    if not spans:
        return []
    spoken = np.concatenate([voice[first:last] for first, last in spans])
    joints = list(accumulate(last - first for first, last in spans))
    edges = windows(spoken, joints)
    segments, _ = BatchedInferencePipeline(_loaded(ear.model)).transcribe(
        spoken * (0.7 / max(np.abs(spoken).max(), 0.01)),
        # With `multilingual` each window's language is detected from work that is done anyway.
        language=ear.language or "en",
        multilingual=ear.language is None,
        beam_size=1,
        temperature=0,
        clip_timestamps=[{"start": first / RATE, "end": last / RATE} for first, last in pairwise(edges)],
        batch_size=3,
        word_timestamps=True,
    )
    clock = SpeechTimestampsMap([{"start": first, "end": last} for first, last in spans], RATE)
    words = []
    for segment in segments:
        said = [each.word for each in segment.words]
        if said and edges[bisect(edges[:-1], (segment.start + segment.end) / 2 * RATE)] not in joints:
            said[-1] = said[-1].rstrip(".")  # Whisper ends any window with one
        for number, word in enumerate(segment.words):
            looping = segment.compression_ratio > REPETITIVE and said[:number].count(word.word) > 2
            if said[number].strip() and not looping:
                # By its end: a word is often stretched back over the pause before it.
                span = clock.get_chunk_index(max(word.end - 0.1, (word.start + word.end) / 2))
                start, end = (clock.get_original_time(each, span) for each in (word.start, word.end))
                first, last = (each / RATE for each in spans[span])
                words.append(Line(float(min(max(start, first), last)), float(min(end, last)), said[number].strip()))
    # Whisper ends words early.
    ends = [min(a.end + LATE, max(a.end, b.start)) for a, b in pairwise(words)] + [
        each.end + LATE for each in words[-1:]
    ]
    return [word._replace(end=end) for word, end in zip(words, ends, strict=True)]


def windows(spoken: Voice, joints: list[int]) -> list[int]:
    """Their edges, where silence was taken out or else at pauses. A window costs the same however little it holds."""
    edges = [0]
    while (left := len(spoken) - edges[-1]) > WINDOW:
        later = -(-left // (WINDOW - 2 * PAUSE)) - 1
        first, last = max(edges[-1] + WINDOW // 2, len(spoken) - later * WINDOW), edges[-1] + WINDOW
        edges.append(max((each for each in joints if first <= each <= last), default=quietest([spoken], first, last)))
    return [*edges, len(spoken)]


def quietest(tracks: list[Voice], first: int, last: int) -> int:
    """The middle of the quietest stretch between those samples; of equal silences, the last."""
    levels = sum(np.square(np.rint(track[first:last] * 200), dtype=np.float64) for track in tracks)
    totals = np.cumsum(np.asarray(levels)[::-1]) if tracks else np.zeros(0)
    return last - PAUSE // 2 - int(np.argmin(totals[PAUSE:] - totals[:-PAUSE])) if len(totals) > PAUSE else last


@lru_cache(maxsize=1)
def _loaded(model: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(str(prepared(model)), "cpu", compute_type="int8", cpu_threads=1)


def prepared(model: str) -> Path:
    published = Published(f"openai/whisper-{model}", REVISIONS[model], f"whisper-{model}-1")
    return published.prepared("int8", lambda folder: _build(published, folder), "model.bin", "config.json", *COPIED)


def _build(published: Published, folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    def weight(name: str) -> Any:
        return published.read_weight(f"model.{name}").astype(np.float32)

    def linear(spec: Any, *names: str) -> None:
        """Several are stacked. Keys have no bias."""
        spec.weight = np.concatenate(weights := [weight(f"{name}.weight") for name in names])
        zeros = np.zeros(len(weights[0]), np.float32)
        spec.bias = np.concatenate([zeros if name.endswith("k_proj") else weight(f"{name}.bias") for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weight(f"{name}.weight"), weight(f"{name}.bias")

    def attention(spec: Any, name: str, *stacks: str) -> None:
        norm(spec.layer_norm, f"{name}_layer_norm")
        for part, stack in zip(spec.linear, stacks, strict=True):
            linear(part, *(f"{name}.{each}_proj" for each in stack.split()))

    shape, decoding = (json.loads(published.download(f"{n}config.json").read_bytes()) for n in ("", "generation_"))
    model = WhisperSpec(*(shape[f"{a}_{b}"] for a in ("encoder", "decoder") for b in ("layers", "attention_heads")))
    for side, stack in ("encoder", model.encoder), ("decoder", model.decoder):
        stack.position_encodings.encodings = weight(f"{side}.embed_positions.weight")
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = model.decoder.projection.weight = weight("decoder.embed_tokens.weight")

    for name in COPIED:
        shutil.copyfile(published.download(name), folder / name)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    first_time = decoding["no_timestamps_token_id"] + 1
    times = [f"<|{0.02 * step:.2f}|>" for step in range(shape["vocab_size"] - first_time)]
    model.register_vocabulary([*map(tokenizer.id_to_token, range(first_time)), *times])
    config = model.config
    config.suppress_ids, config.suppress_ids_begin = decoding["suppress_tokens"], decoding["begin_suppress_tokens"]
    config.lang_ids, config.alignment_heads = sorted(decoding["lang_to_id"].values()), decoding["alignment_heads"]
    model.validate()
    model.optimize("int8")
    model.save(str(folder))
