"""A real Ray cluster: a head with no cores and two nodes, on loopback, each with a temporary folder of its own."""

import contextlib
import json
import os
import secrets
import signal
import socket
import sys
import tempfile
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import wordkin
from wordkin import WordkinError
from wordkin.cli.menu import app
from wordkin.text import collocations, pieces
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
from wordkin.training.cluster import session
from wordkin.training.cluster.joining import joined, kept_private

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
linux = pytest.mark.skipif(sys.platform != "linux", reason="Ray joins several nodes only on Linux")
QUICK = {"dim": 20, "epochs": 2}


class Nodes:
    def __init__(self, ray, folder):
        from ray.cluster_utils import Cluster

        self.ray, self.folder, self.cluster = ray, folder, Cluster(shutdown_at_exit=True)
        self.add(0, include_dashboard=False, no_monitor=True)
        self.workers, self.address = [self.add(1), self.add(1)], self.cluster.address

    def add(self, cores, **options):
        own = {"TMPDIR": tempfile.mkdtemp(dir=self.folder)}
        return self.cluster.add_node(num_cpus=cores, resources={"TPU": 0}, env_vars=own, **options)

    def processes_of(self, state):
        return [actor["Pid"] for actor in self.ray._private.state.actors().values() if actor["State"] == state]


@pytest.fixture(scope="module")
def nodes():
    # pytest's own folders have names too long for Ray's sockets.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch, kept_private() as ray:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # or Ray would write one in the home folder
        nodes = Nodes(ray, folder)
        try:
            with joined(nodes.address, 1):  # one connection, so that the tests share their worker processes
                yield nodes
        finally:
            nodes.cluster.shutdown()


@pytest.fixture
def text(shakespeare_text, tmp_path, monkeypatch):
    """A name that leads to the text only from this process's current folder."""
    monkeypatch.chdir(tmp_path)
    Path("plays.txt").write_text(shakespeare_text[:100_000])
    return "plays.txt"


def saved(text, **options):
    wordkin.train(text, output="model.wordkin", **QUICK | options)
    return Path("model.wordkin").read_bytes()


@linux
def test_reading_counting_and_replicas_give_one_machines_bytes(nodes, text, monkeypatch):
    alone = saved(text, runs=3, phrases=True)
    monkeypatch.setattr(pieces, "BLOCK", 1000)
    monkeypatch.setattr(pieces, "_PARCEL", 9000)
    monkeypatch.setattr(collocations, "_COUNTED", 5000)
    monkeypatch.setattr(session, "_IDS_IN_PARCEL", 7000)
    options = ["--dim", "20", "--epochs", "2", "--runs", "3", "--phrases", "--cluster", nodes.address]
    result = CliRunner().invoke(app, ["train", text, "-o", "spread.wordkin", *options], catch_exceptions=False)
    assert result.exit_code == 0
    assert Path("spread.wordkin").read_bytes() == alone
    with session.connect(nodes.address, None) as cluster:
        places = list(cluster.map(lambda _: (os.environ["TMPDIR"], Path("plays.txt").exists()), range(12)))
    assert len(set(places)) == 2
    assert not any(sees_text for _, sees_text in places)


@linux
def test_shift_gives_one_machines_result(nodes, shakespeare_text):
    speeches = shakespeare_text[:120_000].split("\n\n")
    options = QUICK | {"controls": 2}
    alone, spread = (
        wordkin.shift(speeches[::2], speeches[1::2], cluster=each, **options) for each in (None, nodes.address)
    )
    assert json.loads(spread.to_json()) == json.loads(alone.to_json())


@linux
def test_a_worker_killed_in_a_task_changes_nothing(nodes, tmp_path):
    def square(number):
        if number == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number * number

    with session.connect(nodes.address, None) as cluster:
        assert list(cluster.map(square, range(6))) == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "killed").exists()


@linux
def test_mistakes_on_workers_are_plain_errors(nodes, text, monkeypatch):
    with pytest.raises(WordkinError, match="On the cluster: The text has half of a surrogate pair"):
        wordkin.train(["a \ud800 b"], cluster=nodes.address)
    with pytest.raises(WordkinError, match="already connected"):
        wordkin.train(text, cluster="local")
    monkeypatch.setattr(session, "__version__", "99.0")
    with pytest.raises(WordkinError, match=rf"has wordkin {wordkin.__version__}, and this one has 99\.0"):
        wordkin.train(text, cluster=nodes.address)


@linux
def test_shards_outlive_a_killed_worker_and_a_lost_node(nodes, text, capsys):
    exchanges = []

    def sabotage(progress):
        if progress.stage == "training":
            exchanges.append(nodes.processes_of("ALIVE"))
            if len(exchanges) == 8:
                os.kill(exchanges[-1][0], signal.SIGKILL)
            if len(exchanges) == 21:
                nodes.cluster.remove_node(nodes.workers.pop())
                while len(nodes.processes_of("ALIVE")) > 1:  # a worker outlives its node for a moment
                    time.sleep(0.05)

    with pytest.warns(wordkin.WordkinWarning, match="A worker was lost"):
        spread = saved(text, epochs=3, shards=3, cluster=nodes.address, progress=sabotage)
    assert [len(exchanges[number]) for number in (0, 20, -1)] == [2, 2, 1]
    assert exchanges[7][0] not in exchanges[20]
    assert spread == saved(text, epochs=3, shards=3)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("split", ["words", "whitespace", str.split])
def test_parcels_may_end_anywhere(monkeypatch, split):
    text = ["Don't stop\tnow 你好a世界 naïve e\u0301 " * 7 + "x" * 90 + "\r\n\n" + "long" * 40] * 3
    alone = encode(text, Reading(split=split), 1)
    for size in (1, 2, 3, 5, 11):
        monkeypatch.setattr(pieces, "BLOCK", size)
        monkeypatch.setattr(pieces, "_PARCEL", 9 * size)
        spread = encode(text, Reading(split=split), 1, spread=map)
        assert (spread.account, spread.counts.tolist()) == (alone.account, alone.counts.tolist())


def test_without_ray_the_extra_is_named(text, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(WordkinError, match=r'pip install "wordkin\[cluster\]"'):
        wordkin.train(text, cluster="local")


def test_an_address_where_nothing_listens_is_refused_at_once():
    from wordkin.training.cluster.joining import _check_reachable

    with contextlib.closing(socket.socket()) as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(WordkinError, match="No Ray cluster answers at 127"):
            _check_reachable(f"127.0.0.1:{unused.getsockname()[1]}")
