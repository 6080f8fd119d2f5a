"""The command that opens the page."""

import sys
from typing import Annotated

from typer import Argument, Option

from skimreel.base.files import as_paths
from skimreel.cli import show
from skimreel.cli.options import Folder, Json, opened
from skimreel.cli.terminal import notice


def serve(
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH...]", help="Files and folders to index meanwhile.")
    ] = None,
    port: Annotated[
        int | None, Option("--port", min=0, max=65535, metavar="NUMBER", help="Default: 8477, or any if that is taken.")
    ] = None,
    host: Annotated[str, Option("--host", metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option("--token", envvar="SKIMREEL_TOKEN", metavar="SECRET", help="Needed to open the page.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Open a page to search, watch, correct and export in."""
    import threading
    import webbrowser

    from skimreel.web import server

    def announce(address: str) -> None:
        show.json({"url": address}) if json else print(address)
        sys.stdout.flush()
        notice("The page is at that address. Ctrl-C stops it.")
        # Not with a token, which other users could read in the browser's command line.
        if sys.stdout.isatty() and not no_browser and not token:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with opened(folder, json) as library:
        server.serve(library.folder, as_paths(paths or ()), host, port, token, announce)
