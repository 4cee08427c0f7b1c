import random

import pytest

import wordkin


@pytest.fixture(scope="session")
def toy_text():
    """Lines whose words can be spelled from their first letters, which counting pairs of characters cannot do."""
    words = ["king", "queen", "man", "woman", "prince", "garden", "river", "dinner", "window", "engine"]
    chooser = random.Random(1)
    return "".join(" ".join(chooser.choices(words, k=8)) + "\n" for _ in range(400))


@pytest.fixture(scope="session")
def toy_file(toy_text, tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.txt"
    path.write_text(toy_text)
    return path


@pytest.fixture(scope="session")
def toy_model_file(toy_file):
    wordkin.charlm(toy_file, toy_file.with_suffix(".charlm"), updates=200, batch=1)
    return toy_file.with_suffix(".charlm")
