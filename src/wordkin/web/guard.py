"""Keeps out other accounts, and other sites: those can make a browser call 127.0.0.1, or point their names there."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordkin.web import accounts

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")  # any port, since a tunnel may change it
_OPEN = re.compile(r"/|/static/.*|/files/.*")  # the same for everyone, or with a name that nobody can guess
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """Where the system cannot say whose a connection is, the page must send the `key` from the printed address."""

    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refuse_account(scope) or _refuse_site(Headers(scope=scope), scope["path"])
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refuse_account(self, scope: Scope) -> str | None:
        if self._key is None:
            if not (scope["client"] and accounts.is_own(scope["client"], scope["server"])):
                return "The workbench answers only the account that started it. Start your own with: wordkin serve"
        elif not _OPEN.fullmatch(scope["path"]):
            given = Headers(scope=scope).get("wordkin-key", "")
            if not secrets.compare_digest(given.encode(), self._key.encode()):
                return "Open the whole address that wordkin serve printed. Its key keeps other accounts out."
        return None


def _refuse_site(headers: Headers, path: str) -> str | None:
    host = headers.get("host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        return "The workbench answers only as 127.0.0.1 or localhost."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and path != "/"  # a link
    if is_foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
        return "The workbench answers only its own page."
    return None
