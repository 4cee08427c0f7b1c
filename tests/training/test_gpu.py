"""Training with --device cuda. With no GPU, Triton's interpreter runs the same kernels, and CUDA itself is mocked."""

import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from support import HAS_GPU, needs_gpu
from twin_trials import CASES, assert_matches_twin

import wordkin
from wordkin import WordkinError


@pytest.fixture
def gpu(monkeypatch):
    pytest.importorskip("triton")
    if HAS_GPU:
        return
    import torch

    from wordkin.training.gpu import engine

    stream = SimpleNamespace(record_event=lambda: SimpleNamespace(synchronize=lambda: None))
    rounds, empty = engine.Rounds, torch.empty
    monkeypatch.setattr(engine, "_stream", lambda *_: stream)
    monkeypatch.setattr(torch.cuda, "stream", contextlib.nullcontext)
    monkeypatch.setattr(torch, "empty", lambda *shape, pin_memory=False, **options: empty(*shape, **options))
    monkeypatch.setattr(engine, "Rounds", lambda *arguments: rounds(*arguments[:-1], "cpu"))
    monkeypatch.setattr(engine, "_recorded", lambda launch: launch)
    monkeypatch.setattr("wordkin.training.gpu.rounds._NUMBERS_IN_UPDATE", 1 << 16)  # each program is slow to interpret
    monkeypatch.setattr("wordkin.training.train.check_device", lambda *_: None)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize(("options", "span", "rate"), [*CASES, ({"dim": 1024, "sample": 0.02}, 150, 0.001)])
def test_rounds_match_the_plain_twin(gpu, monkeypatch, method, options, span, rate):
    monkeypatch.setattr("wordkin.training.gpu.rounds._CHUNKS_IN_BATCH", 7)  # several batches, the last not full
    assert_matches_twin(span, rate, 0.01, method=method, device="cuda", **options)


def test_the_kernels_compile_for_the_oldest_gpu():
    """The interpreter accepts much that the compiler does not."""
    pytest.importorskip("triton")
    script = """
import triton
from triton.backends.compiler import GPUTarget
from wordkin.training.gpu.kernels import add_gradients, apply_gradients
kinds = dict(halves="*fp16", sums="*i64", travel="*i64", chunks="*i32", share_weight="fp32", gap_weight="fp32")
kinds |= dict.fromkeys(["tallies", "table", "pace"], "*fp32")
choices = [(add_gradients, dict(SHARED=20, CBOW=cbow)) for cbow in (False, True)] + [(apply_gradients, dict(ROWS=8))]
for kernel, constants in choices:
    signature = {name: "constexpr" if name.isupper() else kinds.get(name, "i32") for name in kernel.arg_names}
    source = triton.compiler.ASTSource(kernel, signature, constants | dict(WIDTH=16))
    print(triton.compile(source, GPUTarget("cuda", 80, 32)).asm["cubin"][1:4].decode())
"""
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert result.stdout.split() == ["ELF"] * 3, result.stderr


@needs_gpu
@pytest.mark.parametrize("method", ["skipgram", "cbow", "blend"])
def test_a_model_has_the_same_bits_every_time_and_the_processors_loss(method, shakespeare_text):
    def train(threads, device="cuda"):
        return wordkin.train([shakespeare_text], method=method, epochs=5, device=device, threads=threads)

    first, expected = train(1), train(2, "cpu")
    with ThreadPoolExecutor() as pool:
        assert all(np.array_equal(first.vectors, again.vectors) for again in pool.map(train, (2, 5, 7)))
    assert first.origin.settings == {**expected.origin.settings, "device": "cuda"}
    np.testing.assert_allclose(first.origin.losses, expected.origin.losses, rtol=0.005)


@needs_gpu
@pytest.mark.parametrize("method", ["skipgram", "cbow", "blend"])
def test_a_model_and_its_runs_are_far_nearer_the_processors_than_another_seed_is(method, shakespeare_text):
    def train(**options):
        return wordkin.train([shakespeare_text], method=method, epochs=5, **options)

    def distance(first, second):
        """After the best rotation: how the processor rounds its gradients turns the whole space a little."""
        return np.linalg.norm(first.vectors @ orthogonal_procrustes(first.vectors, second.vectors)[0] - second.vectors)

    on_gpu, expected = train(runs=2, device="cuda"), train(runs=2)
    between_seeds = distance(train(seed=2), expected)
    for ours, theirs in zip([on_gpu, *on_gpu.runs], [expected, *expected.runs], strict=True):
        assert 0 < distance(ours, theirs) < between_seeds / 5


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_a_stopped_run_resumes_to_the_same_bits_and_can_go_on_without_a_gpu(gpu, tmp_path):
    text = [[f"{'ab'[line % 2]}{i % 3}" for i in range(10)] for line in range(2)]
    options = {"dim": 8, "epochs": 3, "sample": 0, "min_count": 1, "rate": 0.2, "device": "cuda", "holdout": text[:1]}

    def interrupt(progress):
        if (progress.milestone or "").startswith("epoch 3"):
            raise KeyboardInterrupt

    saving = {"output": tmp_path / "a.wordkin", "checkpoint_every": 0}
    with pytest.raises(KeyboardInterrupt):
        wordkin.train(text, progress=interrupt, **options, **saving)
    with pytest.raises(WordkinError, match="--device was cuda, and is cpu"):
        wordkin.train(text, **options | {"device": "cpu"}, **saving)
    with pytest.warns(wordkin.WordkinWarning, match="in epoch 3"):
        resumed = wordkin.train(text, resume=True, **options, **saving)
    assert np.array_equal(resumed.vectors, wordkin.train(text, **options | {"holdout": None}).vectors)
    assert "device" not in wordkin.train(text, from_model=saving["output"], epochs=3).origin.settings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "gpu"}, "must be cpu, cuda, or one GPU"),
        ({"device": 0}, "must be cpu, cuda, or one GPU"),
        ({"device": "cuda:99"}, "NVIDIA GPU|needs PyTorch and Triton"),
        ({"method": "glove"}, "not glove"),
        ({"dim": 1025}, "--dim can be at most 1,024"),
        ({"window": 1001}, "--window can be at most 1,000"),
        ({"shards": 2}, "--shards can be at most 1"),
        ({"cluster": "local"}, "Leave out --cluster or --device"),
    ],
)
def test_what_a_gpu_cannot_do_is_refused_before_the_text_is_read(options, message):
    lines = iter(["never read"])
    with pytest.raises(WordkinError, match=message):
        wordkin.train(lines, **{"device": "cuda"} | options)
    assert list(lines) == ["never read"]


def test_a_gpu_that_cannot_start_is_explained(gpu, monkeypatch):
    import torch
    from triton.runtime.errors import OutOfResources

    for error, message in [
        (torch.OutOfMemoryError(), "GB on the GPU, which has less free"),
        (OutOfResources(131_072, 101_376, "shared memory"), "shared memory is too small"),
        (subprocess.CalledProcessError(1, "gcc"), "Python's headers"),
        (RuntimeError("Failed to find C compiler.\nMore"), "find C compiler. Without --device"),
    ]:
        monkeypatch.setattr("wordkin.training.gpu.engine._recorded", mock.Mock(side_effect=error))
        with pytest.raises(WordkinError, match=message):
            wordkin.train(["a b c d"] * 9, device="cuda")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", None)
    with pytest.raises(WordkinError, match=r"wordkin\[cuda\]"):
        wordkin.train(["never read"], device="cuda")
