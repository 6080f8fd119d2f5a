"""A source's sound, placed by its timestamps."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from skimreel.media.source import Source

RATE = 48_000
LEAD_SECONDS = 1.0  # containers store sound up to about this far from its pictures, and decoders need a run-up
SLIP = 0.02  # seconds by which timestamps may disagree with the count before sound is moved to match them
PROBE_SECONDS = 0.25
SILENCE = 1e-6  # a mean square: 60 dB below full scale
MOST_TRACKS = 8

Sound = NDArray[np.float32]  # 2 × samples


def _packets(source: Source, start: float, end: float) -> Iterator[tuple[float, "av.Packet[Any]"]]:
    """Sound packets and their times, from a little before `start` until `end`."""
    if source.audio is None:
        return
    packets = source.packets(source.ticks(start - LEAD_SECONDS), sound=True)
    source.audio.codec_context.flush_buffers()
    time, origin = start, source.seconds(source.origin)
    for packet in packets:
        if packet.stream is source.video:
            if source.seconds(source.tick_of(packet) or 0) > end + 10 * LEAD_SECONDS:
                return  # the sound has ended before the pictures
            continue
        if packet.pts is not None:
            time = packet.pts * packet.time_base.numerator / packet.time_base.denominator - origin
        if time >= end:
            return
        if time >= start - LEAD_SECONDS:
            yield time, packet


def _decode(packet: "av.Packet[Any]") -> list[av.AudioFrame]:
    with suppress(av.FFmpegError):
        return [frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)]
    return []


class _Stereo:
    """Any sound to stereo at one rate, even where its format changes midway."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._kind: tuple[object, ...] = ()

    def convert(self, frame: av.AudioFrame) -> Sound:
        kind = (frame.format.name, frame.layout.name, frame.sample_rate)
        if kind != self._kind:
            self._kind, self._resampler = kind, av.AudioResampler("fltp", "stereo", self._rate)
        blocks = [block.to_ndarray() for block in self._resampler.resample(frame)]
        sound = np.concatenate([np.zeros((2, 0), np.float32), *blocks], axis=1, dtype=np.float32)
        # A surround mix in floats isn't scaled down, and would clip.
        return np.asarray(np.nan_to_num(sound * np.float32(0.6) if frame.layout.nb_channels > 2 else sound))


def read_sound(source: Source, start: float, count: int, rate: int = RATE) -> Iterator[Sound]:
    """Exactly `count` samples from `start` on, in blocks, with silence where the source has none."""
    stereo, origin = _Stereo(rate), source.seconds(source.origin)
    given, follows = 0, None
    for time, packet in _packets(source, start, start + count / rate + 0.1):
        for frame in _decode(packet):
            stamped = round(((time if frame.time is None else frame.time - origin) - start) * rate)
            position = follows if follows is not None and abs(stamped - follows) < SLIP * rate else stamped
            block = stereo.convert(frame)
            follows = position + block.shape[1]
            yield from _silence(min(position, count) - given)
            given = max(given, min(position, count))
            if given < min(follows, count):
                yield block[:, given - position : count - position]
                given = min(follows, count)
    yield from _silence(count - given)


def read_tracks(path: Path, start: float, count: int, rate: int) -> list[NDArray[np.float32]]:
    """So many samples of each track, in mono, the main one first."""
    tracks: list[NDArray[np.float32]] = []
    while True:
        with Source(path, track=len(tracks)) as source:
            if source.audio is None or len(tracks) == MOST_TRACKS:
                return tracks
            left, right = np.concatenate(list(read_sound(source, start, count, rate)), axis=1)
        # A microphone that is wired out of phase cancels in the sum.
        tracks.append(max((left + right) / 2, (left - right) / 8, key=lambda each: float(each @ each)))


def audible_track(source: Source, start: float, end: float) -> int:
    """The main track, unless it is silent then and another, such as a microphone's, is not."""
    for track in range(min(len(source.tracks), MOST_TRACKS) if len(source.tracks) > 1 else 0):
        with Source(source.path, track=track) as other:
            if read_loudness(other, start, end)[1].max(initial=0) > SILENCE:
                return track
    return 0


def _silence(count: int) -> Iterator[Sound]:
    for first in range(0, count, RATE):
        yield np.zeros((2, min(RATE, count - first)), np.float32)


def read_loudness(source: Source, start: float, end: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Times and mean squares of brief probes of the sound."""
    times, powers, due = [], [], start
    for time, packet in _packets(source, start, end):
        if time >= due:
            due = time + PROBE_SECONDS
            for frame in _decode(packet):
                samples = frame.to_ndarray()
                full_scale = 2.0 ** (frame.format.bits - 1) if samples.dtype.kind in "iu" else 1.0
                times.append(time)
                powers.append(float(np.nan_to_num(samples / full_scale).var()))
    return np.array(times), np.array(powers)
