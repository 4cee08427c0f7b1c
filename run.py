"""Set wordkin up in .venv beside this file, then run it or check it. Needs nothing but Python 3.11 or later.

python run.py demo    any wordkin command, here the demo
python run.py test    ruff, mypy and pytest; further arguments go to pytest. On Debian it installs Chromium.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments, cwd=ROOT):
    if status := subprocess.call([PYTHON, "-m", *arguments], cwd=cwd):
        sys.exit(status)


def install(extras):
    """Install once, and again whenever the requirements change."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    marker = ENVIRONMENT / f"installed-{wanted[:16]}"
    if marker.exists():
        return
    print(f"Installing wordkin{extras} into {ENVIRONMENT}", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run("pip", "install", "--quiet", "--no-compile", "--editable", f".{extras}")
    marker.touch()


def is_debian():
    """Not Ubuntu, whose chromium package only leads to a snap."""
    return Path("/etc/debian_version").exists() and platform.freedesktop_os_release().get("ID") == "debian"


def install_browser():
    """The workbench's tests drive Chromium."""
    if os.environ.get("WORDKIN_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser"):
        return
    if is_debian() and (os.geteuid() == 0 or shutil.which("sudo")):
        print("Installing Debian's chromium for the workbench's tests", file=sys.stderr)
        sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.call([*apt, "update"])
        if not subprocess.call([*apt, "install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]):
            return
    print(
        "No chromium is on the PATH, so tests/web will use Playwright's own. If those tests cannot start it, run "
        f"'{PYTHON} -m playwright install chromium', or set WORDKIN_BROWSER to the path of Chrome or Chromium.",
        file=sys.stderr,
    )


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what tells people with an older Python)
        sys.exit("wordkin needs Python 3.11 or later.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip leaves each module to be compiled when it is first used
    if arguments[:1] != ["test"]:
        install("")
        run("wordkin", *arguments, cwd=None)
        return
    # The tests run side by side, so an idle thread must not spin on a core.
    os.environ |= {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4"}
    with ThreadPoolExecutor() as beside:
        browser = beside.submit(install_browser)
        install("[test]")
        browser.result()
        run("ruff", "check")
        run("ruff", "format", "--check")
        types = beside.submit(run, "mypy")
        run("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *arguments[1:])
        types.result()


if __name__ == "__main__":
    main(sys.argv[1:])
