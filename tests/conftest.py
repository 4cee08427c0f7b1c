import lzma
import os

import pytest
from hypothesis import HealthCheck, settings
from support import HAS_GPU

import wordkin
from wordkin.data import SHAKESPEARE
from wordkin.simd import compiling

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
def every_kernel_can_be_kept():
    """One that calls a helper of Numba's works, but every process compiles it again."""
    compile_kernel = compiling.compile_kernel

    def checked(function, arguments):
        code, needs_numba = compile_kernel(function, arguments)
        assert not needs_numba, function.__name__
        return code, needs_numba

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiling, "compile_kernel", checked)
        yield


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDKIN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
