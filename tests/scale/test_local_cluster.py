"""`--cluster local`, as a user runs it."""

import contextlib
import ipaddress
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import wordkin


def processes_with(mark):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            found += [process] * (mark.encode() in (process / "environ").read_bytes())
    return found


def addresses_of(processes):
    """Both ends of every internet socket that the processes have open."""
    sockets, found = set(), set()
    for process in processes:
        with contextlib.suppress(OSError):
            sockets |= {str(file.readlink()) for file in (process / "fd").iterdir()}
    for table in filter(Path.exists, (Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6"))):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            for end in row[1:3] if f"socket:[{row[9]}]" in sockets else ():
                digits, port = end.split(":")
                words = (int(digits[i : i + 8], 16).to_bytes(4, sys.byteorder) for i in range(0, len(digits), 8))
                address = ipaddress.ip_address(b"".join(words))
                found |= {getattr(address, "ipv4_mapped", None) or address} if int(port, 16) else set()
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_stays_on_loopback_and_leaves_nothing_running(tmp_path, shakespeare_text, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(shakespeare_text[:50_000])
    with tempfile.TemporaryDirectory() as mark:
        own = {"RAY_TMPDIR": mark, "RAY_AUTH_TOKEN": secrets.token_hex(), "SPT_NOENV": "1"}
        command = [sys.executable, "-m", "wordkin", "encode", "a.txt", "-o", "a.corpus", "--cluster", "local", "--json"]
        run, addresses = subprocess.Popen(command, env=os.environ | own, stdout=subprocess.PIPE), set()
        while run.poll() is None:
            addresses |= addresses_of(processes_with(mark))
            time.sleep(0.2)
        assert json.loads(run.communicate()[0])["tokens"] > 9000
        for _ in range(50):
            if processes_with(mark):
                time.sleep(0.1)
        assert processes_with(mark) == []
        assert list(Path(mark).glob("ray/session_2*/logs/raylet*"))
        assert not list(Path(mark).glob("ray/session_2*/logs/dashboard.*"))  # the server that asks metadata addresses
    assert addresses
    assert all(address.is_loopback for address in addresses), addresses
    wordkin.encode("a.txt", "b.corpus")
    assert Path("a.corpus").read_bytes() == Path("b.corpus").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_nothing_outlives_a_program_that_is_killed():
    program = "import os, wordkin.training.cluster.joining as j\nwith j.joined('local', 1): os.kill(os.getpid(), 9)"
    with tempfile.TemporaryDirectory() as mark:
        own = {"RAY_TMPDIR": mark, "RAY_AUTH_TOKEN": secrets.token_hex(), "SPT_NOENV": "1"}
        assert subprocess.run([sys.executable, "-c", program], env=os.environ | own, check=False).returncode == -9
        for _ in range(100):
            if processes_with(mark):
                time.sleep(0.1)
        assert processes_with(mark) == []
