"""The list of commands matches their modules, and Ctrl-C is heard from the start."""

import importlib
import pkgutil
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from wordkin.cli import commands
from wordkin.cli.menu import MODULE_OF, app


def test_every_command_is_listed_under_its_module():
    found = {}
    for module in pkgutil.iter_modules(commands.__path__):
        values = vars(importlib.import_module(f"{commands.__name__}.{module.name}")).values()
        made = [value for value in values if isinstance(value, click.Command)]
        grouped = [each for group in made for each in getattr(group, "commands", {}).values()]
        found |= {each.name: module.name for each in made if each not in grouped}
    assert found == MODULE_OF
    shown = CliRunner().invoke(app, ["--help"]).stdout
    assert all(f"\n  {name} " in shown for name in MODULE_OF)


def test_a_mistyped_command_gets_a_suggestion():
    result = CliRunner().invoke(app, ["neer"])
    assert result.exit_code == 2
    assert "Did you mean 'near'" in result.stderr


# Presses Ctrl-C at the moment that a module is looked for.
INTERRUPTED = """
import signal, sys, time
def plainly():
    signal.raise_signal(signal.SIGINT)
def as_another_error():
    try:
        plainly()
    except KeyboardInterrupt:
        raise ImportError from None
def in_a_finaliser():
    type("Dropped", (), dict(__del__=lambda _: plainly()))()
    for _ in range(1000):
        time.sleep(0.01)
class Press:
    def find_spec(name, *_):
        if name == {module!r}:
            {how}()
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Press)
from wordkin.cli import main
main()
"""


@pytest.mark.parametrize(
    ("module", "how"), [("click", "plainly"), ("numpy", "as_another_error"), ("numpy", "in_a_finaliser")]
)
def test_ctrl_c_while_starting_leaves_no_traceback(module, how):
    command = [sys.executable, "-c", INTERRUPTED.format(module=module, how=how), "info", "absent"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 130
    assert "Traceback" not in result.stderr
