"""talk.opus is four sentences, synthesized with Piper's public-domain voices."""

import subprocess
import sys
from pathlib import Path

import av
import clips
import numpy as np
import pytest

from skimreel import Library, SkimreelError
from skimreel.base.words import words_of

pytest.importorskip("faster_whisper", reason="needs the speech extra")
RATE = 16_000
SECOND = "the lighthouse was painted yellow last winter"  # from 4.0 to 6.5 s


def talk(at, seconds):
    with av.open(Path(__file__).with_name("talk.opus")) as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        said = np.hstack([each.to_ndarray() for frame in file.decode() for each in resampler.resample(frame)])
    return np.pad(said, [(0, 0), (round(at * RATE), round((seconds - at) * RATE) - said.shape[1])])


def test_a_sentence_over_the_edge_of_two_units_is_heard_once_and_kept(tmp_path, caplog):
    path = clips.with_tracks(tmp_path / "a.mp4", clips.minutes("b.mp4", "cat", "coins"), talk(54.5, 120))
    assert not Library().search("lighthouse", path)
    assert "has not been heard" in caplog.text
    caplog.clear()
    [moment] = Library().search("lighthouse", path, speech=True)
    assert " ".join(words_of(moment.quote)) == SECOND
    assert (moment.start, moment.end) == pytest.approx((58.5, 61), abs=0.5)
    assert "has not been heard" not in caplog.text

    tasks = set()
    library = Library(progress=lambda progress: tasks.add(progress.task))
    moved = path.rename(tmp_path / "c.mp4")
    assert library.index(moved, speech=True).skipped == [moved]
    assert [line.text for line in library.transcript(moved)][1] == moment.quote
    assert not tasks
    library.forget(moved)
    assert b"ighthous" not in (library.folder / "catalogue.sqlite").read_bytes()


@pytest.mark.parametrize("first", [0, 0.1])
def test_a_microphone_on_track_two_alone(library, show, first):
    hum = first * np.sin(np.arange(24 * RATE) / 10)[None]
    path = clips.with_tracks("a.mkv", show, hum, talk(2, 24))
    summary = library.summarize(path, '"painted yellow"', "10s", only_matches=True, speech=True, language="en-GB")
    assert [(round(each.start), round(each.end)) for each in summary.moments] == [(6, 9)]
    assert np.abs(clips.sound_of(summary.save("reel.mp4"))).max() > 0.05


def test_the_command_writes_a_transcript_and_silence_has_none(library, show):
    path = clips.with_tracks("a.mp4", show, np.vstack([talk(0, 24), -talk(0, 24)]))
    subprocess.run([sys.executable, "-m", "skimreel", "index", path, "--speech", "-o", "a.srt"], check=True)
    assert SECOND in " ".join(words_of(Path("a.srt").read_text()))
    noise = np.random.default_rng(0).normal(0, 0.01, (1, 24 * RATE))
    library.index(quiet := clips.with_tracks("b.mp4", show, noise), speech=True)
    assert library.transcript(quiet) == []


def test_a_bad_language_is_refused_before_any_work(library, show):
    with pytest.raises(SkimreelError, match="Bad language"):
        library.index(show, speech=True, language="Klingon")
    assert not library.videos()
