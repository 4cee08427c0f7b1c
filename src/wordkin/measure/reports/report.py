"""What a result provides in order to be saved as a spreadsheet, a page and a figure."""

from wordkin.measure.reports.figures import Figure
from wordkin.measure.reports.page import Part, section, write_page
from wordkin.measure.reports.sheets import Itemised
from wordkin.output import PathLike


class Report(Itemised):
    """Declare a field `methods`, and write `layout`, `outcomes`, `title` and `figure`."""

    methods: str
    """A paragraph for a paper: `methods.describe_table`, then what was measured."""

    def title(self) -> str:
        raise NotImplementedError

    def figure(self) -> Figure:
        """The one that a paper would print."""
        raise NotImplementedError

    def parts(self) -> list[Part]:
        """The page between its title and its methods. Further figures go in as `figure.markup()`."""
        return [self.figure().markup(), *self.layout()]

    def save_figure(self, path: PathLike) -> None:
        """Write the main figure as SVG, PDF or PNG, as the name's ending says."""
        self.figure().save(path)

    def save_html(self, path: PathLike) -> None:
        """Write a report with figures and a methods paragraph, as one file that needs no network."""
        write_page(path, self.title(), [*self.parts(), section("Methods", self.methods)])

    def _repr_html_(self) -> str:
        return self.figure()._repr_html_() + super()._repr_html_()
