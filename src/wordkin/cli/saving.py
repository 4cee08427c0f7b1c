"""--csv, --html and --figure: check the names before the work, and write the files after it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordkin.cli.options import option
from wordkin.cli.terminal import say
from wordkin.errors import WordkinError
from wordkin.output import PathLike, check_output, expanded
from wordkin.results import Result

CSV = option("--csv", "Also write every row, for a spreadsheet.", metavar="FILE")
HTML = option("--html", "Also write a report with figures.", metavar="FILE")
SAVING = (CSV, HTML, option("--figure", "Also write the main figure, as .svg, .pdf or .png.", metavar="FILE"))


@dataclass(frozen=True)
class Saving:
    """Each file is written by the result's method of that name: `save_csv`, `save_html`, `save_figure`."""

    csv: str | None = None
    html: str | None = None
    figure: str | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any], inputs: Iterable[PathLike | None]) -> "Saving":
        """Remove these three from a command's options, and check them."""
        return cls(*(options.pop(kind, None) for kind in ("csv", "html", "figure"))).check(filter(None, inputs))

    def __bool__(self) -> bool:
        return bool(self._paths())

    def check(self, inputs: Iterable[PathLike]) -> "Saving":
        """Refuse a file that cannot be written, or that is among `inputs`. Expand folders with `find_sources`."""
        inputs = list(inputs)
        taken: dict[Path, str] = {}
        for kind, path in self._paths().items():
            if (other := taken.setdefault(expanded(path).resolve(), kind)) != kind:
                raise WordkinError(f"--{kind} and --{other} both name {path}. Give each its own file.")
            check_output(path, inputs)
        if self.figure:
            from wordkin.measure.reports.figures import figure_format

            figure_format(self.figure)
        return self

    def write(self, result: Result) -> None:
        for kind, path in self._paths().items():
            getattr(result, f"save_{kind}")(path)
            say(f"Wrote {path}.")

    def _paths(self) -> dict[str, str]:
        return {kind: path for kind, path in vars(self).items() if path}


def files_among(*word_lists: str | None) -> list[PathLike]:
    """Those lists that name a file, which no output may replace."""
    from wordkin.measure.wordlists import file_of

    return [file for file in map(file_of, word_lists) if file]
