import lzma
import os

import pytest
from hypothesis import HealthCheck, settings
from support import HAS_GPU

import wordkin
from wordkin.data import SHAKESPEARE

# Seeded, so that a failure repeats; no deadline, because the first example may have to compile a kernel.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"  # read when Triton is imported


@pytest.fixture(scope="session")
def shakespeare_text():
    return lzma.decompress(SHAKESPEARE.read_bytes()).decode()


@pytest.fixture(scope="session")
def shakespeare():
    return wordkin.train(SHAKESPEARE, unit="paragraph", epochs=15)


@pytest.fixture(scope="session")
def shakespeare_file(shakespeare, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "shakespeare.wordkin"
    shakespeare.save(path)
    return path


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDKIN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
