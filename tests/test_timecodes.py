from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio import opentime

from skimreel import SkimreelError
from skimreel.base.timecodes import NTSC, Counting, editors_rate, parse_rate, read_timecode

COUNTINGS = [
    Counting(Fraction(25)),
    *(Counting(n * NTSC) for n in (24, 30, 60)),
    *(Counting(n * NTSC, True) for n in (30, 60)),
]


@pytest.mark.parametrize(
    ("counting", "frame", "label"),
    [
        (Counting(24 * NTSC), 129_600, "01:30:00:00"),
        (Counting(30 * NTSC, True), 1799, "00:00:59;29"),
        (Counting(30 * NTSC, True), 1800, "00:01:00;02"),
        (Counting(30 * NTSC, True), 17_982, "00:10:00;00"),
        (Counting(60 * NTSC, True), 3600, "00:01:00;04"),
        (Counting(Fraction(10)), 864_005, "00:00:00:05"),
    ],
)
def test_known_labels(counting, frame, label):
    assert counting.label(frame) == label


@given(st.sampled_from(COUNTINGS), st.integers(0, 1200), st.integers(-5, 4000))
def test_labels_read_back_and_agree_with_opentimelineio(counting, minute, after):
    frame = max(0, counting.frame(0, minute, 0, 0) + after)
    assert read_timecode(label := counting.label(frame), counting.rate) == (counting, frame)
    assert opentime.from_timecode(label, float(counting.rate)).value == frame


def test_rates_as_people_type_them():
    assert [parse_rate(each) for each in ("23.976", 23.98, "29.97", "30000/1001", 30, 12.5)] == [
        *(24 * NTSC, 24 * NTSC, 30 * NTSC, 30 * NTSC),
        *(30, 12.5),
    ]
    for bad in ("0", "fast", "1/0", "1e9", "500", "nan"):
        with pytest.raises(SkimreelError, match="Bad frame rate"):
            parse_rate(bad)


def test_an_average_rate_gives_way_to_a_usual_one():
    rates = [Fraction(each) for each in ("7.2202", "29.98", "30.02", "10", "25", "55.5")]
    assert list(map(editors_rate, rates)) == [25, 30 * NTSC, 30, 10, 25, 60]
