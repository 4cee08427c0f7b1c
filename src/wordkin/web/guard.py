"""Keeps out other accounts, and other sites: those can make a browser call 127.0.0.1, or point their names there."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordkin.web import accounts

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")  # any port, since a tunnel may change it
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
    def __init__(self, app: ASGIApp, checks_accounts: bool) -> None:
        self._app, self._checks_accounts = app, checks_accounts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = _refusal(Headers(scope=scope), scope["path"])
        if self._checks_accounts and not (scope["client"] and accounts.is_own(scope["client"], scope["server"])):
            refusal = "The workbench answers only the account that started it. Start your own with: wordkin serve"
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)


def _refusal(headers: Headers, path: str) -> str | None:
    host = headers.get("host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        return "The workbench answers only as 127.0.0.1 or localhost."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and path != "/"  # a link
    if is_foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
        return "The workbench answers only its own page."
    return None
