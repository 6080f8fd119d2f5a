"""Each timeline is read back by OpenTimelineIO's reader for it."""

from fractions import Fraction
from urllib.parse import urlparse
from urllib.request import url2pathname
from xml.etree import ElementTree

import av
import clips
import numpy as np
import opentimelineio as otio
import pytest

from skimreel import FileError, Moment, SkimreelError, Summary

NTSC = Fraction(30_000, 1001)
ODD_NAME = "é & <b> #1 100% 10.00\u202fAM.mov"


def camera(path, rate, timecode=None, sound=(), seconds=4):
    def prepare(container, video):
        video.metadata.update({"timecode": timecode} if timecode else {})
        streams = [container.add_stream("pcm_s16le", 48_000, layout=layout) for layout in sound]
        for stream in streams:
            silence = np.zeros((1, 48_000 * seconds * stream.layout.nb_channels), np.int16)
            frame = av.AudioFrame.from_ndarray(silence, "s16", stream.layout.name)
            frame.sample_rate, frame.pts = 48_000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])

    return clips.write(path, lambda _: clips.plain(90, (64, 36)), seconds, rate, prepare=prepare, codec="mpeg4")


def frames(video, first, end, rate, **more):
    start, stop = (round(float(each / rate), 3) for each in (first, end))
    return Moment(video, start, stop, start, 1, "match", **more)


def read(path, rate):
    found = otio.adapters.read_from_file(str(path), **({"rate": float(rate)} if path.suffix == ".edl" else {}))
    return found if isinstance(found, otio.schema.Timeline) else next(iter(found.find_children(otio.schema.Timeline)))


@pytest.mark.parametrize("suffix", [".otio", ".edl", ".fcpxml"])
@pytest.mark.parametrize(
    ("rate", "timecode", "zero"),
    [(Fraction(25), None, 0), (Fraction(24_000, 1001), "01:30:00:00", 129_600), (NTSC, "00:00:59;00", 1770)],
)
def test_exact_frames_of_the_original(tmp_path, suffix, rate, timecode, zero):
    video = camera(tmp_path / ODD_NAME, rate, timecode, ["stereo"])
    path = Summary([frames(video, 7, 40, rate, query='a "cat" & <dog>'), frames(video, 61, 95, rate)]).save(
        tmp_path / f"a{suffix}"
    )
    if suffix == ".fcpxml":  # this reader rounds 29.97 to 30, so its frames are checked as fractions
        own = ElementTree.parse(path).findall(".//asset-clip")
        found = [[Fraction(each.get(name)[:-1]) * rate for name in ("start", "duration", "offset")] for each in own]
        assert found == [[zero + 7, 33, 0], [zero + 61, 34, 33]]
        assert {each.get("tcFormat") for each in own} == {"DF" if rate == NTSC else "NDF"}
    shown = list(read(path, rate).video_tracks()[0].find_clips())
    if suffix != ".fcpxml" or rate == 25:
        ranges = [(each.source_range.start_time.value, each.source_range.duration.value) for each in shown]
        assert ranges == [(zero + 7, 33), (zero + 61, 34)]
    assert shown[0].markers[0].name == 'a "cat" & <dog>'
    url = shown[1].media_reference.target_url
    assert (url if suffix == ".edl" else url2pathname(urlparse(url).path)) == str(video)


def test_an_edl_says_when_it_drops_frames(tmp_path):
    video = camera(tmp_path / "a.mov", NTSC, "00:00:59;00", ["mono"])
    lines = Summary([frames(video, 29, 31, NTSC)]).save("a.edl").read_text().splitlines()
    assert lines[1] == "FCM: DROP FRAME"
    assert lines[3] == "001  AX       B     C        00:00:59;29 00:01:00;03 00:00:00;00 00:00:00;02"


def test_every_sound_channel_comes_along_linked(tmp_path, caplog):
    wide, silent = (
        camera(tmp_path / "a.mov", 25, sound=["stereo", "mono", "mono", "mono"]),
        camera(tmp_path / "b.mov", 25),
    )
    summary = Summary([frames(silent, 0, 10, 25), frames(wide, 0, 20, 25)])
    timeline = read(summary.save("a.otio"), 25)
    heard = [track[1].metadata["Resolve_OTIO"] for track in timeline.audio_tracks()]
    assert [(each["Source Track ID"], each["Source Channel ID"]) for own in heard for each in own["Channels"]] == [
        *((0, 0), (0, 1)),
        *((1, 0), (2, 0), (3, 0)),
    ]
    assert {each["Link Group ID"] for each in heard} == {
        timeline.tracks[0][1].metadata["Resolve_OTIO"]["Link Group ID"]
    }
    assert {track.duration().value for track in timeline.tracks} == {30}
    assets = ElementTree.parse(summary.save("a.fcpxml")).findall(".//asset")
    assert [(each.get("audioSources"), each.get("audioChannels")) for each in assets] == [(None, None), ("4", "5")]
    assert "AA/V" in (text := summary.save("a.edl").read_text()).partition("AUD  3    4")[0] != text
    assert "only 4 of the sound channels of a.mov" in caplog.text


def test_mixed_rates(tmp_path):
    fast, slow = camera(tmp_path / "a.mov", 50, "10:00:00:10"), camera(tmp_path / "b.mov", NTSC)
    summary = Summary([frames(fast, 50, 150, 50), frames(slow, 30, 60, NTSC)])
    assert [each.source_range.duration.rate for each in read(summary.save("a.otio"), 0).find_clips()] == [
        50,
        float(NTSC),
    ]
    own = ElementTree.parse(summary.save("a.fcpxml", fps=25)).findall(".//asset-clip")
    assert [(each.get("duration"), each[0].tag) for each in own] == [
        ("50/25s", "conform-rate"),
        ("25/25s", "conform-rate"),
    ]
    with pytest.raises(SkimreelError, match=r"one frame rate, and the sources have 29.97 and 50"):
        summary.save("a.edl")
    assert not (tmp_path / "a.edl").exists()
    assert "10:00:01:05 10:00:03:05 00:00:00:00 00:00:02:00" in summary.save("a.edl", fps=25).read_text()


def test_what_a_timeline_cannot_hold_is_refused(tmp_path):
    video = camera(tmp_path / "a.mov", 25)
    with pytest.raises(SkimreelError, match="999 moments at most"):
        Summary([frames(video, 0, 5, 25)] * 1000).save("a.edl")
    with pytest.raises(FileError, match="ends before 0:08"):
        Summary([frames(video, 200, 210, 25)]).save("a.otio")


def test_frames_count_from_the_first_picture(tmp_path):
    late = clips.write(tmp_path / "a.ts", lambda _: clips.plain(9), 3, rate=25, offset=16)
    [clip] = read(Summary([frames(late, 10, 99, 25)]).save("a.otio"), 25).find_clips()
    assert (clip.source_range.start_time.value, clip.source_range.end_time_exclusive().value) == (10, 75)
