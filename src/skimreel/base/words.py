"""Speech as text: the words that it is searched by, and the sentences that it is cut at."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise

from skimreel.moments import Line

LONGEST_SENTENCE, PAUSE = 20.0, 1.2  # seconds
SHORT_RUN = 8.0  # seconds at which text that has few full stops is parted
BREATH = 0.3  # seconds kept before and after a sentence
LONGEST_TEXT = 2000  # characters of a cue
ENDING = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)[.?!。？！।؟♪\])][\"'”’»」]*$")
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese and Chinese


@cache
def _plain(character: str) -> str:
    if character in "'’" or "\u0300" <= character <= "\u036f":
        return ""
    if UNSPACED.match(character):
        return f" {character} "
    return character if unicodedata.category(character)[0] in "LMN" else " "


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation. In scripts that have no spaces, each character is a word."""
    return "".join(map(_plain, unicodedata.normalize("NFKD", text).casefold())).split()


def sentences(cues: Iterable[Line]) -> list[Line]:
    """Cues or single words, in time order, joined up to a full stop or a pause."""
    given = [cue._replace(text=cue.text[:LONGEST_TEXT]) for cue in cues if words_of(cue.text)]
    stops = sum(bool(ENDING.search(cue.text.rstrip("♪])"))) for cue in given)
    punctuated = stops * LONGEST_SENTENCE >= sum(cue.end - cue.start for cue in given)
    longest = LONGEST_SENTENCE if punctuated else SHORT_RUN
    lines: list[Line] = []
    for cue in given:
        last = lines[-1] if lines else None
        if last and not ENDING.search(last.text) and cue.start - last.end < PAUSE and cue.end - last.start <= longest:
            space = " " * (not UNSPACED.match(cue.text) and cue.text[0] not in "-,.%")
            cue = Line(last.start, max(last.end, cue.end), lines.pop().text + space + cue.text)
        lines.append(cue)
    return lines


class Sentences:
    """One video's, each with a breath at either end."""

    def __init__(self, lines: Sequence[Line], seconds: float) -> None:
        # A longer one is a title or a watermark, or has a wrong end.
        lines = [line for line in lines if line.end - line.start <= LONGEST_SENTENCE]
        middles = [0, *((a.end + b.start) / 2 for a, b in pairwise(lines)), seconds]
        edges = list(accumulate((min(max(each, 0), seconds) for each in middles), max))
        self._starts = [min(max(line.start - BREATH, edges[n]), edges[n + 1]) for n, line in enumerate(lines)]
        self._ends = [min(line.end + BREATH, edges[n + 1]) for n, line in enumerate(lines)]

    def around(self, time: float) -> tuple[float, float] | None:
        """The sentence that a cut at that time would break."""
        number = bisect_right(self._starts, time - 0.002) - 1
        if number < 0 or time >= self._ends[number] - 0.002:
            return None
        return round(self._starts[number], 3), round(self._ends[number], 3)
