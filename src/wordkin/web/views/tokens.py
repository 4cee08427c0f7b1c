"""View 1: byte-pair merges on the user's text, one at a time, beside a real model's tokenizer."""

import functools
from typing import TYPE_CHECKING, Any, Literal

import wordkin
from wordkin.errors import WordkinError, collected_notes
from wordkin.progress import Reporter, silent
from wordkin.web.bench import Bench
from wordkin.web.calls import TOKENIZER, Call
from wordkin.web.jobs import Job
from wordkin.web.recipes import Name, command, literal, python
from wordkin.web.views import View

if TYPE_CHECKING:
    from wordkin.bpe import Tokenizer

view = View(
    1,
    "Tokens",
    "Text becomes tokens",
    "A model reads numbered pieces of text, called tokens. Byte-pair encoding finds them: it starts from single "
    "characters and keeps gluing together the commonest pair of neighbours. Each merge adds one token to the "
    "vocabulary and makes the text shorter.",
)

Level = Literal["character", "byte"]

LONGEST_TEXT = 200_000  # characters
MOST_MERGES = 2_000
_SHOWN = 2_000  # characters
_QUOTED = 600  # characters: a recipe reads a longer text from a file


def warming(bench: Bench) -> Job:
    """The job that loads the kernels, or compiles them the first time."""
    return bench.jobs.start(("bpe",), "Getting ready to merge", lambda report: _learn("a a", "byte", report), 1, False)


@view.endpoint
def learn(call: Call, text: str, level: Level) -> dict[str, Any]:
    tokenizer = _learned(call, text, level)
    history = tokenizer.history()
    return {"history": history, "alphabet": history.vocab_size - history.merges, "cut": history.merges >= MOST_MERGES}


@view.endpoint
def split(call: Call, text: str, level: Level, merges: int) -> dict[str, Any]:
    tokenizer = _learned(call, text, level)
    size, splitting = len(tokenizer), tokenizer.show(text[:_SHOWN], merges)
    call.recipe(
        [
            _text_line(text),
            "tokenizer = " + python("wordkin.bpe.train", [Name("text")], size, level=level),
            python("tokenizer.show", Name("text"), merges=merges),
        ],
        [
            "# with the text saved as text.txt",
            command("bpe train", "text.txt", o="tokenizer.json", vocab_size=size, level=level),
            command("bpe show", "tokenizer.json", *[text] * (len(text) <= _QUOTED), merges=merges),
        ],
    )
    return {"ids": splitting.ids, "pieces": splitting.pieces, "hidden": max(len(text) - _SHOWN, 0)}


@view.endpoint
def compare(call: Call, text: str, model: str) -> dict[str, Any]:
    source = call.source(model, "tokenizer", "transformer", file=TOKENIZER)
    tokenizer = call.job(
        ("tokenizer", model), "Opening the tokenizer", lambda _: wordkin.bpe.load(source), queued=False
    )
    tokens = tokenizer.tokens(_checked(text))
    shown = sum(start < _SHOWN for start, _ in tokens.offsets)
    call.recipe(
        [_text_line(text), python("wordkin.bpe.load", source) + ".tokens(text)"],
        [command("bpe encode", source, "text.txt", offsets=True)],
    )
    counts = {"tokens": len(tokens.ids), "vocabulary": len(tokenizer), "hidden": max(len(text) - _SHOWN, 0)}
    return {"ids": tokens.ids[:shown], "pieces": tokens.pieces[:shown], **counts}


def _learned(call: Call, text: str, level: Level) -> "Tokenizer":
    call.wait_for(warming(call.bench))
    return _remembered(_checked(text), level)


def _learn(text: str, level: str, report: Reporter = silent) -> "Tokenizer":
    alphabet = 256 if level == "byte" else len(set(text)) + 1  # and the unknown token
    with collected_notes():  # that the merges ran out is what the view shows
        # A list that started with the text would be taken for paths, if the text were a file's name.
        return wordkin.bpe.train(["", text], alphabet + MOST_MERGES, level=level, threads=1, progress=report)


_remembered = functools.lru_cache(32)(_learn)


def _checked(text: str) -> str:
    if not text:
        raise WordkinError("Type or paste some text.")
    if len(text) > LONGEST_TEXT:
        raise WordkinError(
            f"This view takes {LONGEST_TEXT:,} characters, not {len(text):,}. For more: wordkin bpe train"
        )
    return text


def _text_line(text: str) -> str:
    return "text = " + (literal(text) if len(text) <= _QUOTED else 'open("text.txt", encoding="utf-8").read()')
