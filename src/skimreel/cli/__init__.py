"""The command line: parse, call Library, show."""

import io
import os
import signal
import sys
import traceback

from skimreel.base.errors import SkimreelError

INTERRUPTED = 130


def main() -> None:
    from skimreel.cli.commands import app
    from skimreel.cli.deliver import ERROR
    from skimreel.cli.terminal import fail, notice

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # As with Ctrl-C, so that a half-written output is removed.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        app(prog_name="skimreel")
    except SkimreelError as error:
        fail(error)
        sys.exit(ERROR)
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)  # Python's own 1 would say "no match"
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            notice("Stopped. What was indexed is kept.")
            os._exit(INTERRUPTED)  # without waiting for workers, whose results would be dropped
        raise
