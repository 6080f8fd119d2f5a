"""Tell users where a result is not what they would expect."""

import logging
from collections.abc import Sequence

from skimreel.moments import Moment
from skimreel.summary.relevance import Relevance
from skimreel.text import quoted
from skimreel.times import clock

log = logging.getLogger(__name__)


def ruled_out(wishes: Sequence[Relevance]) -> None:
    for wish in wishes:
        if wish.ruled_out:
            log.warning('Shots that match "%s" but seem to show something ruled out: %d.', wish.query, wish.ruled_out)


def wishes_missed(queries: list[str], unmatched: list[str], moments: Sequence[Moment]) -> None:
    if unmatched:
        general = ", so this is a general summary" if moments and unmatched == queries else ""
        log.warning("Nothing matches %s%s.", quoted(unmatched, "or"), general)
    named = {*unmatched, *(moment.query for moment in moments)}
    if shared := [query for query in queries if query not in named]:
        log.warning("What matches %s is in the summary under another wish's name.", quoted(shared, "and"))


def length_missed(seconds: float, asked: float) -> None:
    if 0 < seconds < 0.8 * asked - 2:
        cause = "the rest is repeats, unwatchable or ruled out"
        log.warning("The summary lasts %s, not %s: %s.", clock(seconds), clock(asked), cause)
