"""The list of commands matches their modules."""

import importlib
import pkgutil

from typer.main import get_group
from typer.testing import CliRunner

from wordkin.cli import app, commands
from wordkin.cli.menu import MODULE_OF


def test_every_command_is_listed_under_its_module():
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    groups = {name: get_group(importlib.import_module(f"{commands.__name__}.{name}").app) for name in modules}
    assert {name: module for module, group in groups.items() for name in group.commands} == MODULE_OF
    shown = CliRunner().invoke(app, ["--help"]).stdout
    assert all(f"\n  {name} " in shown for name in MODULE_OF)


def test_a_mistyped_command_gets_a_suggestion():
    result = CliRunner().invoke(app, ["neer"])
    assert result.exit_code == 2
    assert "Did you mean 'near'" in result.stderr
