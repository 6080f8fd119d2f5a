"""Words said, from subtitles, beside things seen."""

import json
import shutil
from itertools import pairwise

import clips
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skimreel import FileError, Library

CUES = [
    (1, 2.5, "Good morning, and welcome"),
    (2.6, 4, "to the harbour café."),
    (5, 7.5, "This is our <i>cat</i>, who hunts mice."),
    (10, 13, "The lighthouse was painted yellow last winter."),
    (19, 21, "Nobody expected the ferry."),
    (21.2, 23.5, "It arrived before noon."),
]
VTT = "WEBVTT\n\nNOTE ferry\n\n00:10.000 --> 00:13.000 align:start\n<v Ann>The café was painted &amp; sold.\n"
ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Comment: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,The café was painted
Dialogue: 0,0:00:10.00,0:00:13.00,Default,,0,0,0,,{\\i1}The café was\\Npainted & sold.
"""
SRT = "1\n00:00:10,000 --> 00:00:13,000\nThe café was\npainted & sold.\n"


@pytest.fixture
def talk(show):
    clips.srt(show.with_suffix(".en.srt"), *CUES)
    return show


def quotes(moments):
    return [moment.quote for moment in moments]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("show.vtt", VTT.encode()),
        ("show.ASS", ASS.encode("utf-8-sig")),
        ("show.mp4.srt", SRT.replace("\n", "\r\n").encode("utf-16")),
        ("show.en-GB.forced.srt", SRT.replace("\n", "\r").encode("cp1252")),
    ],
)
def test_sidecars_as_they_are_saved(library, show, name, data):
    show.with_name(name).write_bytes(data)
    [moment] = library.search("painting the cafe", show)
    assert (moment.start, moment.end, moment.quote, moment.matched) == (10, 13, "The café was painted & sold.", "said")


def test_embedded_subtitles(library, show):
    path = clips.with_tracks("a.mkv", show, subtitles=CUES)
    [moment] = library.search("yellow lighthouse", path)
    assert (moment.start, moment.end, moment.quote) == (
        pytest.approx(10, abs=0.25),
        pytest.approx(13, abs=0.25),
        CUES[3][2],
    )


def test_said_and_seen_rank_together(library, talk):
    [both], [said], [seen] = (library.search(text, talk) for text in ("a cat", "the lighthouse", "a rocket"))
    assert (both.matched, said.matched, seen.matched) == ("both", "said", "seen")
    assert quotes([both, said, seen]) == ["This is our cat, who hunts mice.", CUES[3][2], None]
    assert not library.search("a cat", talk, exclude="mice")


def test_quotation_marks_ask_for_the_exact_phrase(library, talk):
    assert quotes(library.search("“welcome to the harbour”", talk)) == [
        "Good morning, and welcome to the harbour café."
    ]
    assert quotes(library.search('"the ferry it arrived"', talk)) == [
        "Nobody expected the ferry. It arrived before noon."
    ]
    assert library.search("yellow painted", talk)
    for text in ('"yellow painted"', '"paints yellow"', '"a rocket"', '"', 'ferry" OR NEAR(x* "unsaid'):
        assert not any(quotes(library.search(text, talk)))
    assert not library.search('"a rocket"', talk)


def test_scripts_without_spaces(library, show):
    clips.srt(show.with_suffix(".srt"), (1, 3, "今日は東京タワーに行きました。"), (6, 8, "京都の東にある。"))
    assert quotes(library.search("東京", show)) == ["今日は東京タワーに行きました。"]


def test_a_sidecar_is_followed_as_it_changes(library, show):
    library.index(show)
    sidecar = clips.srt(show.with_suffix(".srt"), (1, 2, "A submarine."))
    assert library.search("submarine")
    sidecar.write_text("This is no subtitle file.")
    assert [error.path for error in library.index(show).errors] == [sidecar]
    assert library.search("a cat")
    sidecar.unlink()
    assert not library.search("submarine")


def test_another_videos_subtitles_and_a_drones_readings_are_not_speech(library, show):
    shutil.copy(show, "show.part.mp4")
    clips.srt("show.part.srt", (1, 2, "A submarine."))
    reading = "FrameCnt: {} 2026-05-01 12:00:00.000 [iso: 100] [latitude: 47.123456] [longitude: 8.123456]"
    clips.srt("show.SRT", *((n, n + 1, reading.format(n)) for n in range(20)))
    assert library.transcript(show) == []


def test_a_still_speaker_is_no_repeat(library):
    path = clips.write("a.mp4", lambda _: clips.photo("astronaut"), 60, rate=2, gop=4)
    clips.srt("a.srt", *((n, n + 3, f"The budget has part {n}.") for n in (5, 25, 45)))
    moments = library.summarize(path, "budget", "30s", only_matches=True).moments
    assert [(each.start, each.end) for each in moments] == [(4.7, 8.3), (24.7, 28.3), (44.7, 48.3)]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.floats(0, 2), st.floats(1, 4)), min_size=4, max_size=12), st.integers(10, 22), st.booleans()
)
def test_a_reel_never_cuts_in_mid_sentence(library, show, gaps, length, ask):
    edges = np.cumsum(gaps).round(2).reshape(-1, 2)
    cues = [(start, end, f"Point {'ferry' * (n % 3 == 1)}.") for n, (start, end) in enumerate(edges) if end < 24]
    clips.srt(show.with_suffix(".srt"), *cues)
    summary = library.summarize(show, ["ferry", "a rocket"] * ask, length, refine=False)
    assert 0 < summary.seconds <= length + 1e-3
    assert all(a.end <= b.start for a, b in pairwise(summary.moments))
    joins = {a.end for a, b in pairwise(summary.moments) if a.end == b.start}
    cuts = {edge for moment in summary.moments for edge in (moment.start, moment.end)} - joins
    assert not any(start + 0.01 < cut < end - 0.01 for cut in cuts for start, end, _ in cues)


def test_quotes_are_saved_and_a_reel_gets_its_own_subtitles(library, talk):
    summary = library.summarize(talk, "lighthouse", "10s", only_matches=True)
    assert json.loads(summary.save("a.json").read_text())["moments"][0]["matched"] == "said"
    loaded = library.load("a.json")
    assert loaded.moments == summary.moments
    assert loaded.save("reel.srt").read_text().splitlines()[1:3] == ["00:00:00,300 --> 00:00:03,300", CUES[3][2]]
    with pytest.raises(FileError, match="taken for the subtitles of show"):
        summary.save("show.srt")


def test_forgetting_erases_what_was_said(library, talk):
    library.index([talk, clips.minutes("other.mp4", "stars")])
    talk.unlink()
    library.forget(talk)
    stored = b"".join(file.read_bytes() for file in library.folder.iterdir())
    assert not any(word in stored for word in (b"lighthous", b"ighthou", b"harbour"))
    assert Library().search("stars and galaxies")


def test_a_watermark_is_no_sentence(library, show):
    clips.srt(show.with_suffix(".srt"), (0, 24, "Copyright Acme"))
    [moment] = library.search("a cat", show).as_summary().moments
    assert (moment.start, moment.end) == pytest.approx((4.3, 9.1))


def test_a_long_sentence_gives_way_to_ones_that_fit(library, show):
    clips.srt(show.with_suffix(".srt"), (0.5, 15, "A long one."), (16, 19, "A short one."), (20, 23, "Another."))
    summary = library.summarize(show, length=9)
    assert summary.moments[0].start > 15
    assert summary.seconds > 6


def test_captions_without_full_stops_are_parted_soon(library, show):
    clips.srt(show.with_suffix(".srt"), (0, 1, "[Music]"), *((n, n + 2, "and so on") for n in range(1, 22, 2)))
    assert max(line.end - line.start for line in library.transcript(show)) <= 8


@pytest.mark.parametrize("text", ['<tt xmlns="http://www.w3.org/ns/ttml"><body', '{"info":{},"styles":[],"events":[]}'])
def test_other_formats_under_the_name_are_named(library, show, text):
    show.with_suffix(".srt").write_text(text)
    assert "not subtitles" in library.search("a cat", show).errors[0].cause


def test_rolling_captions_are_read_once(library, show):
    cues = [
        ("01.000", "03.000", " \nhello<00:00:01.500><c> everyone</c>"),
        ("03.000", "03.010", "hello everyone\n "),
        ("03.010", "05.000", "hello everyone\nwelcome<00:00:04.000><c> back</c>"),
    ]
    blocks = (f"00:00:{start} --> 00:00:{end} align:start position:0%\n{text}\n\n" for start, end, text in cues)
    show.with_suffix(".en.vtt").write_text("WEBVTT\nKind: captions\n\n" + "".join(blocks))
    assert library.transcript(show) == [(1, 5, "hello everyone welcome back")]


def test_context_stops_before_a_sentence_that_outlasts_the_period(library, show):
    path = show.rename("VID_20260501_120000.mp4")
    clips.srt(path.with_suffix(".srt"), (14, 22, "It goes on."))
    assert library.summarize(path, length="100%", until="2026-05-01 12:00:19").moments[-1].end <= 14


def test_dialogue_that_only_looks_like_markup_or_rolling(library, show):
    clips.srt(show.with_suffix(".srt"), (1, 2, "- Click [Events]?\n- No."), (2.05, 3, "- No.\n- Why not?"))
    assert [line.text for line in library.transcript(show)] == ["- Click [Events]? - No.", "- No. - Why not?"]
