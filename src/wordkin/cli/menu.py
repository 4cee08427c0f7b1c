"""The list of commands. Only the module of the one that is asked for is loaded, which keeps a query quick."""

import importlib
from typing import Any

import typer
from typer.core import TyperGroup

# Under each heading of the help, the modules of cli/commands and their commands.
MENU = {
    "Start here": {"training": ["demo"], "serving": ["serve"]},
    "From text to vectors": {"training": ["train"], "encode": ["encode"], "bpe": ["bpe"]},
    "Ask a table": {
        "queries": ["info", "lookup", "near", "analogy", "cosine", "odd"],
        "mapping": ["map"],
        "convert": ["convert"],
    },
    "Weigh the evidence": {
        "measuring": ["audit", "score"],
        "evidence": ["why", "axis", "weat"],
        "shifting": ["shift", "align"],
    },
    "Words in their sentences": {"context": ["senses", "compare", "search", "distill"], "probing": ["charlm", "probe"]},
}
MODULE_OF = {name: module for modules in MENU.values() for module, names in modules.items() for name in names}


class Menu(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULE_OF)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            # For a mistyped name, all of them: Typer suggests the closest.
            for module in [MODULE_OF[cmd_name]] if cmd_name in MODULE_OF else set(MODULE_OF.values()):
                holder = typer.Typer(add_completion=False, rich_markup_mode=None)
                holder.add_typer(importlib.import_module(f"wordkin.cli.commands.{module}").app)
                self.commands.update(typer.main.get_group(holder).commands)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, MODULE_OF))
        for heading, modules in MENU.items():
            names = [name for names in modules.values() for name in names]
            with formatter.section(heading):
                formatter.write_dl([(n.ljust(width), self.get_command(ctx, n).get_short_help_str(200)) for n in names])
