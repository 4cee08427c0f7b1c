"""The routes: the page's files, the views' endpoints, jobs, uploads and downloads."""

import asyncio
import json
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from wordkin.errors import WordkinError, collected_notes
from wordkin.results import plain
from wordkin.web.bench import Bench
from wordkin.web.calls import TOKENIZER, WEIGHTS, Call, NotYetError
from wordkin.web.jobs import failure
from wordkin.web.views import View, run_endpoint

STATIC = Path(__file__).with_name("static")
LARGEST_REQUEST = 2_000_000  # bytes
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


def make_app(bench: Bench, views: dict[str, View]) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it down as plain text, which no browser runs
    mimetypes.add_type("text/css", ".css")
    routes = _Routes(bench, views)
    table = [
        Route("/", lambda _: FileResponse(STATIC / "index.html")),
        Mount("/static", StaticFiles(directory=STATIC)),
        Route("/files/{name}", routes.file),
        Route("/api/bench", routes.describe),
        Route("/api/allow", routes.allow, methods=["POST"]),
        Route("/api/upload", routes.upload, methods=["POST"]),
        Route("/api/jobs/{id}", routes.job, methods=["GET", "DELETE"]),
        Route("/api/{view}/{endpoint}", routes.endpoint, methods=["POST"]),
    ]
    refusals: dict[Any, Any] = {
        WordkinError: lambda _, error: Response(str(error), 400, media_type="text/plain"),
        ClientDisconnect: lambda *_: Response(status_code=400),
    }
    return Starlette(routes=table, exception_handlers=refusals)


class _Routes:
    def __init__(self, bench: Bench, views: dict[str, View]) -> None:
        self._bench, self._views = bench, views

    async def describe(self, _: Request) -> Response:
        views = [
            {"name": name, "number": view.number, "title": view.title, "headline": view.headline, "about": view.about}
            for name, view in self._views.items()
        ]
        return _json(self._bench.describe() | {"views": views})

    async def endpoint(self, request: Request) -> Response:
        view = self._views.get(request.path_params["view"])
        if view is None or (function := view.endpoints.get(request.path_params["endpoint"])) is None:
            raise HTTPException(404)
        return await run_in_threadpool(self._answer, function, await _parameters(request))

    async def job(self, request: Request) -> Response:
        """Answers as soon as the job ends, and otherwise after a moment with its progress."""
        if (job := self._bench.jobs.find(request.path_params["id"])) is None:
            return _json({"state": "done"})  # and forgotten since, so asking again will start it again
        if request.method == "DELETE":
            job.cancel()
        for _ in range(12):
            if job.state == "running":
                await asyncio.sleep(0.02)
        return _json(job.describe())

    async def allow(self, request: Request) -> Response:
        given = await _parameters(request)
        file = TOKENIZER if given.get("file") == TOKENIZER else WEIGHTS
        self._bench.allowed.add((self._bench.model(str(given.get("model"))).name, file))
        return _json({})

    async def upload(self, request: Request) -> Response:
        batch, name = (request.query_params.get(key, "") for key in ("batch", "name"))
        size = int(request.headers.get("content-length", 0))
        return _json({"batch": await self._bench.uploads.add(batch, name, size, request.stream())})

    async def file(self, request: Request) -> Response:
        if request.path_params["name"] not in self._bench.shared:
            raise HTTPException(404)
        path, name = self._bench.shared[request.path_params["name"]]
        shown = "inline" if path.suffix == ".html" else "attachment"
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return FileResponse(path, headers=headers, filename=name, content_disposition_type=shown)

    def _answer(self, function: Callable[..., Any], given: dict[str, Any]) -> Response:
        """A misspelled word is an answer like any other. Only a request that the page never sends gets a 4xx status."""
        call = Call(self._bench)
        try:
            with collected_notes() as notes:
                result = run_endpoint(function, call, given)
            if isinstance(result, bytes):
                return Response(result, media_type="application/octet-stream")
            return _json({"result": plain(result), "notes": list(dict.fromkeys(notes)), "recipe": call.same_result})
        except NotYetError as pause:
            return _json(pause.reply)
        except Exception as error:
            return _json({"error": failure(error)})


async def _parameters(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_REQUEST:
            raise HTTPException(413, f"A request may hold {LARGEST_REQUEST // 10**6} MB. Give less text.")
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise HTTPException(400, "A request is one JSON object.")
    return given


def _json(content: dict[str, Any]) -> Response:
    return Response(json.dumps(content, separators=(",", ":"), allow_nan=False), media_type="application/json")
