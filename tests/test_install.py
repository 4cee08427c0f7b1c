"""The built wheel works away from the checkout."""

import subprocess
import sys
import zipfile

from support import ROOT, run_wordkin


def test_the_wheel_runs_the_main_job_where_it_cannot_write(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("wordkin-*-py3-none-any.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert (site / "wordkin/py.typed").exists()
    # Permissions do not stop root, but nobody can make a folder where a file has its name.
    for package in list(site.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    env = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}

    first = run_wordkin("demo", "-o", "plays.wordkin", cwd=tmp_path, env=env)
    assert "Compiling" in first.stderr
    assert "juliet" in run_wordkin("near", "plays.wordkin", "Romeo", cwd=tmp_path, env=env).stdout
    second = run_wordkin("demo", cwd=tmp_path, env=env)
    assert "Compiling" not in second.stderr
    assert second.stdout == first.stdout
