import pytest
from hypothesis import given
from hypothesis import strategies as st

from skimreel import SkimreelError
from skimreel.base.times import clock, parse_length


@pytest.mark.parametrize(
    "text", ["90s", "1.5m", "1m30s", "1:30", "0:01:30", "90", 90, 90.0, " 1 min 30 sec ", "90S", "9%"]
)
def test_ways_to_write_a_length(text):
    assert parse_length(text).of(1000) == pytest.approx(90)


@pytest.mark.parametrize(
    "text", ["", "abc", "-5s", "0", 0, "0%", "101%", "nan", "inf", "1:75", "2x", "1,5m", "9" * 400]
)
def test_bad_lengths_are_refused(text):
    with pytest.raises(SkimreelError, match="Bad length"):
        parse_length(text)


@pytest.mark.parametrize(("footage", "expected"), [(20, 10), (600, 30), (3600, 72), (360_000, 300)])
def test_default_length(footage, expected):
    assert parse_length(None).of(footage) == expected


@given(st.floats(1, 1e6))
def test_a_clock_time_reads_back_as_a_length(seconds):
    assert parse_length(clock(seconds, 1)).seconds == pytest.approx(seconds, abs=0.0501)
