import sys

import pytest

from wordkin import WordkinError, machine


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_LIMITS", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    machine._container_limit.cache_clear()
    yield tmp_path
    machine._container_limit.cache_clear()


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000\n", 2), ("max 100000\n", 64)])
def test_threads_stay_within_a_containers_quota(container, quota, cores):
    (container / "cpu.max").write_text(quota)
    assert [machine.usable_threads(wanted) for wanted in (None, -1, 1, 500)] == [cores, cores, 1, cores]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows itself refuses memory that it lacks")
def test_memory_stays_within_a_containers_limit(container):
    (container / "memory.max").write_text("500000000\n")
    with pytest.raises(WordkinError, match=r"needs 0\.6 GB of memory, and this machine has 0\.5 GB"):
        machine.require_memory(600_000_000, "This", "")


def test_sizes():
    assert [machine.bytes_in(size) for size in (2, "0.5", "800MB", " 4 GiB")] == [2e9, 5e8, 8e8, 4e9]
