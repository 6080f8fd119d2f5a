"""The command line: parse, call Library, show."""

import io
import os
import sys

from skimreel.errors import SkimreelError

INTERRUPTED = 130


def main() -> None:
    from skimreel.cli.commands import app
    from skimreel.cli.terminal import fail, notice

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="skimreel")
    except SkimreelError as error:
        fail(error)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            notice("Stopped. What was indexed is kept.")
            os._exit(INTERRUPTED)  # without waiting for workers, whose results would be dropped
        raise
