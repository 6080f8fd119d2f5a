"""Keep other sites, and without the token other machines, from reading or driving the page."""

import ipaddress
import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 64 << 20
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # what the library forgets must not stay in the browser's cache
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        self._pass = secrets.token_hex(16)  # for the cookie, which unlike the token ends with this run

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "http":
            await (self._instead(Request(scope)) or self._app)(scope, receive, with_headers)

    def _instead(self, request: Request) -> Response | None:
        """The answer to a request that may not pass."""
        headers, host = request.headers, request.headers.get("host", "")
        # A site can point its own name at this machine, but then it sends that name, and it has no token.
        if not self._token and not is_loopback(re.sub(r":\d+$", "", host)):
            return PlainTextResponse("This page answers only at localhost.", 403)
        foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
        if foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return PlainTextResponse("Other sites may not use this page. Put its address in the address bar.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_BODY:
            return PlainTextResponse(
                f"A request may have {LARGEST_BODY >> 20} MB at most, and must say its length.", 413
            )
        if not self._token:
            return None
        cookie = f"skimreel-{request.scope['server'][1]}"  # browsers share cookies between a host's ports
        if same(request.query_params.get("token"), self._token):
            rest = request.url.remove_query_params("token").query
            response = RedirectResponse(f"/?{rest}" if rest else "/", 303)
            response.set_cookie(cookie, self._pass, httponly=True, samesite="strict")
            return response
        if same(request.cookies.get(cookie), self._pass):
            return None
        return PlainTextResponse("Open the address that skimreel serve printed, with its token.", 401)


def same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())
