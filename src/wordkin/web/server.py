"""Starting and stopping the workbench."""

import contextlib
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import uvicorn

from wordkin.errors import WordkinError
from wordkin.web import offers
from wordkin.web.app import make_app
from wordkin.web.bench import Bench
from wordkin.web.views import find_views, tokens

_USUAL_PORTS = range(8765, 8785)


def serve(
    models: Sequence[str],
    corpora: Sequence[str],
    reading: dict[str, Any],
    port: int | None,
    ready: Callable[[str], None],
) -> None:
    """Serve until interrupted. `ready` gets the page's address once it can be opened."""
    named = [offers.named_model(name) for name in models], [offers.named_corpus(name, reading) for name in corpora]
    with (
        listen(port) as listener,
        tempfile.TemporaryDirectory(prefix="wordkin-", ignore_cleanup_errors=True) as folder,
        contextlib.suppress(KeyboardInterrupt),
    ):
        for name in ("SIGTERM", "SIGHUP"):  # however it is stopped, dropped files are deleted
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), signal.default_int_handler)
        bench = Bench(*named, Path(folder))
        config = uvicorn.Config(
            make_app(bench, find_views()), log_level="warning", lifespan="off", ws="none", proxy_headers=False,
            server_header=False, timeout_keep_alive=60, timeout_graceful_shutdown=2,
        )  # fmt: skip
        ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        threading.Thread(target=_prepare, args=(bench,), daemon=True).start()
        try:
            uvicorn.Server(config).run([listener])
        finally:
            bench.jobs.close()


def listen(port: int | None) -> socket.socket:
    for each in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            listener = socket.create_server(("127.0.0.1", each), backlog=256)
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            # Connections inherit this. Without it, a short answer waits 40 ms for its header to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise WordkinError(f"Cannot listen on port {port}: {reason}. Choose another --port, or leave it out.")


def _prepare(bench: Bench) -> None:
    """Get ready what the page needs first. One at a time, since only one thread can compile."""
    tables = [model for model in bench.named if model.kind in ("table", "transformer")]
    if not tables:
        tokens.warming(bench).ended.wait()
    bench.opening(tables[0] if tables else bench.model(offers.BUNDLED))
