"""Put the page together, and listen."""

import logging
import mimetypes
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from skimreel.base.errors import SkimreelError
from skimreel.base.files import PathLike
from skimreel.base.text import printable
from skimreel.library import Library
from skimreel.store.previews import own_folder
from skimreel.web import jobs, pictures, questions
from skimreel.web.desk import Desk
from skimreel.web.guard import Guard, is_loopback

USUAL_PORT = 8477
SHORTEST_TOKEN = 16


def make_app(desk: Desk, token: str | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.desk = desk
    app.include_router(questions.router)
    app.include_router(pictures.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, token)

    @app.exception_handler(SkimreelError)
    def refused(_: Request, error: SkimreelError) -> JSONResponse:
        return JSONResponse({"error": printable(error)}, 400)

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return JSONResponse({"error": printable(f"Bad {fault['loc'][-1]}: {fault['msg'].lower()}.")}, 422)

    return app


def listening(host: str, port: int | None) -> socket.socket:
    """On the port asked for; or on the usual one, or any if that is taken."""
    try:
        family = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0][0]
        with suppress(OSError):
            if port is None:
                return socket.create_server((host, USUAL_PORT), family=family)
        return socket.create_server((host, port or 0), family=family)
    except (OSError, UnicodeError) as error:
        raise SkimreelError(f"Can't listen on {host}{f', port {port}' * bool(port)}: {error}") from error


def warm_up(library: Library) -> None:
    """Load the model and the index while the browser opens."""
    with suppress(SkimreelError), jobs.noting():
        library.search("a person", limit=1)


def serve(
    folder: PathLike | None,
    paths: Sequence[Path],
    host: str,
    port: int | None,
    token: str | None,
    on_ready: Callable[[str], None],
) -> None:
    """Until it is interrupted. `on_ready` gets the page's address."""
    if token is not None and not re.fullmatch(rf"[\w.~-]{{{SHORTEST_TOKEN},200}}", token, re.ASCII):
        raise SkimreelError(f"A token must be {SHORTEST_TOKEN} or more letters, digits and dashes.")
    if not token and not is_loopback(host):
        raise SkimreelError(f"To listen on {host}, set a token, with --token or SKIMREEL_TOKEN.")
    library = Library(folder, progress=jobs.listen, indexing=False)
    library.videos()  # a library that can't be used is named here, rather than on the page
    for handler in logging.getLogger("skimreel").handlers:
        handler.addFilter(jobs.take_notice)
    with own_folder(library.folder) as scratch, listening(host, port) as listener:
        # Connections inherit this. Without it, an answer's body waits 40 ms for its head to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        desk = Desk(library, Path(scratch))
        for path in paths:
            questions.start_indexing(desk, path)
        Thread(target=warm_up, args=[library], daemon=True).start()
        config = uvicorn.Config(
            make_app(desk, token), lifespan="off", log_level="error", proxy_headers=False, timeout_graceful_shutdown=1
        )
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        on_ready(f"http://{name}:{listener.getsockname()[1]}/" + f"?token={token}" * bool(token))
        uvicorn.Server(config).run([listener])
