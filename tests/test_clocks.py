from datetime import UTC, datetime, timedelta

import clips
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skimreel import SkimreelError
from skimreel.base.clocks import Period, began

EVENING = datetime(2026, 5, 1, 18, 30, 5)


@pytest.mark.parametrize(
    "name",
    [
        "VID_20260501_183005.mp4",
        "2026-05-01 18-30-05.mkv",
        "2026_0501_183005_012F.MP4",
        "DJI_20260501183005_0001_D.MP4",
        "ch01_2026-05-01T18.30.05.mp4",
        "Screen Recording 2026-05-01 at 6.30.05\u202fPM.mov",
    ],
)
def test_times_in_names(name):
    assert began(None, name, 10) == (EVENING, "file name")


@pytest.mark.parametrize(
    "name", ["GX010042.MP4", "VID-20260501-WA0001.mp4", "20261341_183005.mp4", "2026-05-01 1080.mp4"]
)
def test_names_without_a_time(name):
    assert began("1904-01-01T00:00:00.000000Z", name, 10) is None


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("2026-05-01T12:41:46+0100", ("2026-05-01T12:41:46+01:00", "metadata")),
        ("2026-05-01T16:30:06.000000Z", (EVENING.isoformat(), "file name")),  # the same, in UTC
        ("2026-05-01T16:35:05.000000Z", (EVENING.isoformat(), "file name")),  # its end
        ("2026-06-20T09:12:00.000000Z", (EVENING.isoformat(), "file name")),  # an export
        ("2019-01-02T03:04:05Z", (datetime(2019, 1, 2, 3, 4, 5, tzinfo=UTC).astimezone().isoformat(), "metadata")),
    ],
)
def test_a_tag_beside_a_name(tag, expected):
    time, source = began(tag, "VID_20260501_183005.mp4", 300)
    assert (time.isoformat(), source) == expected


@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)), st.times(), st.times(), st.floats(0, 300_000))
def test_hours_of_every_day(start, since, until, at):
    time = (start + timedelta(seconds=at)).time()
    spans = Period(since, until).spans(start, 300_000)
    if all(abs(edge - at) > 0.001 for span in spans for edge in span):
        inside = since <= time < until if since < until else not until <= time < since
        assert any(first <= at < last for first, last in spans) == inside


@pytest.mark.parametrize("bounds", [("01/02/2026", None), ("2026-05-02", "2026-05-01 10:00"), ("9:00", "2026-05-01")])
def test_bad_periods(bounds):
    with pytest.raises(SkimreelError):
        Period.of(*bounds)


def test_moments_carry_their_time_and_are_filtered_by_it(library, tmp_path, caplog):
    scenes = clips.slides(("coffee", 10), ("cat", 14), ("coins", 20))
    clips.write("z_20260501_235950.mp4", scenes, 20)
    clips.write("b.mkv", scenes, 20, prepare=clips.tagged(creation_time="2026-05-04T12:00:00Z"))
    clips.write("a.mp4", scenes, 19)

    def found(**period):
        return sorted(each.video.name[0] for each in library.search("a cat", tmp_path, **period))

    assert found() == ["a", "b", "z"]
    assert found(since="2026-05-02", until="2026-05-02") == found(since="23:00", until="0:01") == ["z"]
    assert "a.mp4" in caplog.text
    assert found(until="2026-05-01") == []
    assert found(since=datetime(2026, 5, 4, 12, 0, 5, tzinfo=UTC)) == ["b"]
    assert [(each.video.name[0], each.recorded_from) for each in library.videos()] == [
        ("z", "file name"),
        ("b", "metadata"),
        ("a", None),
    ]
    summary = library.summarize(tmp_path, "a cat", "100%", since="2026-05-02", until="2026-05-03")
    assert [each.recorded for each in summary.moments] == [
        datetime(2026, 5, 1, 23, 59, 50) + timedelta(seconds=each.start) for each in summary.moments
    ]
    assert [(each.video.name[0], each.start >= 10) for each in summary.moments] == [("z", True)] * 2
    assert library.load(summary.save("a.json")).moments == summary.moments
