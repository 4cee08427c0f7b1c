"""Starts or joins a Ray cluster, and keeps Ray from contacting anything else."""

import contextlib
import logging
import os
import re
import socket
from collections.abc import Iterator
from types import ModuleType
from unittest import mock

from wordkin.errors import WordkinError
from wordkin.scratch import require_scratch
from wordkin.training.cluster.strays import Strays

LOCAL = "local"
_ADDRESS = re.compile(r"(?:\[(?P<six>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]+)):(?P<port>\d{4,5})", re.ASCII)
_CONNECT_SECONDS = 10
_ROOM_FOR_LOGS = 5_000_000  # bytes; on a full disk, Ray takes half a minute to fail, and does not say why
_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_IGNORE_UNHANDLED_ERRORS": "1",  # those of an exchange that is done again
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # which prints a stack dump when the command is told to stop
    # On every system, this makes a new node listen on loopback only. Otherwise each process of Ray looks for its
    # own address by opening a socket towards a public name server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextlib.contextmanager
def kept_private() -> Iterator[ModuleType]:
    """Ray, set up so that the nodes and drivers started in this block talk only to their cluster."""
    with mock.patch.dict(os.environ, _ENVIRONMENT):
        try:
            import ray
        except ImportError as error:
            raise WordkinError('--cluster needs Ray. Install it with: pip install "wordkin[cluster]"') from error
        # Even with the dashboard and usage reports off, Ray starts a server that asks the clouds' metadata
        # addresses where it is running. No option stops that, and nothing here needs the server.
        no_server = mock.patch("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        # Ray prints the loss of a worker on standard output, which is for results.
        unprinted = mock.patch("ray._private.worker.print_to_stdstream", lambda *_, **__: None)
        with no_server, unprinted, mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False):
            yield ray


@contextlib.contextmanager
def joined(address: str, cores: int) -> Iterator[ModuleType]:
    """Ray, connected for the length of the block. A local cluster has `cores` cores, and ends with the block."""
    with kept_private() as ray:
        if ray.is_initialized():
            if address != ray.get_runtime_context().gcs_address:
                raise WordkinError(
                    f"This program is already connected to Ray at {ray.get_runtime_context().gcs_address}. "
                    "Give that address as the cluster, or call ray.shutdown() first."
                )
            yield ray
            return
        # Looking for a TPU would also ask a metadata address.
        own = {"num_cpus": cores, "num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}
        if address == LOCAL:
            require_scratch(_ROOM_FOR_LOGS, "Starting a cluster")
        else:
            _check_reachable(address)
        strays = Strays(ray)
        try:
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own if address == LOCAL else {})
            except Exception as error:  # Ray raises that very class too
                remedy = "" if address == LOCAL else " Run wordkin on one of the cluster's machines."
                raise WordkinError(
                    f"Cannot use the Ray cluster ({address}): {error.__cause__ or error}{remedy}"
                ) from error
            strays.end_with_this_process()
            yield ray
        finally:
            with strays.ended_after():
                ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not match or not 1024 <= int(match["port"]) <= 65535:
        raise WordkinError(f"--cluster is local, or the HOST:PORT that `ray start --head` prints, not {address!r}.")
    try:
        socket.create_connection((match["six"] or match["host"], int(match["port"])), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise WordkinError(
            f"No Ray cluster answers at {address}: {error}. Start one with `ray start --head`, or use --cluster local."
        ) from error
