"""Starting and stopping the workbench."""

import contextlib
import logging
import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from typing import Any

import uvicorn

from wordkin.errors import WordkinError
from wordkin.output import temporary_folder
from wordkin.web import accounts, offers
from wordkin.web.app import make_app
from wordkin.web.bench import Bench
from wordkin.web.guard import Guard
from wordkin.web.views import find_views, tokens

_USUAL_PORTS = range(8765, 8785)


def serve(
    models: Sequence[str],
    corpora: Sequence[str],
    reading: dict[str, Any],
    port: int | None,
    ready: Callable[[str], None],
) -> None:
    """Serve until interrupted, as all that the process does. `ready` gets the page's address once it can be opened."""
    named = [offers.named_model(name) for name in models], [offers.named_corpus(name, reading) for name in corpora]
    was_working = False
    with (
        listen(port) as listener,
        temporary_folder() as folder,
        contextlib.suppress(KeyboardInterrupt),
    ):
        _stop_as_for_ctrl_c()
        bench, key = Bench(*named, folder), None if accounts.can_tell(listener) else secrets.token_urlsafe(18)
        config = uvicorn.Config(
            Guard(make_app(bench, find_views()), key), log_level="warning", lifespan="off", ws="none",
            proxy_headers=False, server_header=False, timeout_keep_alive=60, timeout_graceful_shutdown=0,
        )  # fmt: skip
        server = uvicorn.Server(config)
        # Stopping cuts off any upload or download, which Uvicorn would report with a traceback.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        ready(f"http://127.0.0.1:{listener.getsockname()[1]}/" + (f"?key={key}" if key else ""))
        threading.Thread(target=_prepare, args=(bench,), daemon=True).start()
        try:
            server.run([listener])
        finally:
            was_working = bench.jobs.close()
    if was_working:  # Python's own way out would wait for some threads, and crash with one that is inside torch
        os._exit(0)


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


def _stop_as_for_ctrl_c() -> None:
    """So that `kill`, or closing the terminal, also deletes the dropped files."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # not under nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _prepare(bench: Bench) -> None:
    """Get ready what the page needs first. One at a time, since only one thread can compile."""
    tables = [model for model in bench.named if model.kind in ("table", "transformer")]
    if not tables:
        tokens.warming(bench).ended.wait()
    bench.opening(tables[0] if tables else bench.model(offers.BUNDLED))
