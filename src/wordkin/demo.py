"""A first look: train on Shakespeare and show what comes out, whatever that is."""

from dataclasses import dataclass

from wordkin.data import SHAKESPEARE
from wordkin.progress import Reporter
from wordkin.results import Layout, Result
from wordkin.table.answers import Analogy, Neighbours, table_size
from wordkin.table.info import Info
from wordkin.table.table import Table
from wordkin.training.train import train


@dataclass(frozen=True, repr=False)
class Demo(Result):
    info: Info
    neighbours: tuple[Neighbours, ...]
    analogy: Analogy

    def layout(self) -> Layout:
        return [
            f"Trained on Shakespeare: {table_size(self.info.words, self.info.dim)}.",
            *(part for result in (*self.neighbours, self.analogy) for part in result.layout()),
            "One megabyte of plays is very little text, and arithmetic needs far more than neighbours do.",
            "Next, your own text: wordkin train FILES -o my.wordkin, then wordkin near my.wordkin WORD",
        ]


def run_demo(report: Reporter) -> tuple[Table, Demo]:
    table = train(SHAKESPEARE, unit="paragraph", progress=report)  # a paragraph is a speech
    neighbours = tuple(table.nearest(word, 5) for word in ("king", "romeo", "sister"))
    return table, Demo(table.info(), neighbours, table.analogy("king - man + woman", 5))
