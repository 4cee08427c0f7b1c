"""View 2: from a token to its ID to its row, in a toy table or a real one."""

from typing import Any

import numpy as np

from wordkin.errors import WordkinError, note
from wordkin.table.positions import Positions, model_positions, sinusoidal_positions
from wordkin.table.table import Table
from wordkin.web.calls import Call
from wordkin.web.recipes import command, python
from wordkin.web.views import View, within

view = View(
    2,
    "Lookup",
    "A token picks a row",
    "An embedding is a table with one row of numbers for each token. A token's ID is just its row's number, so "
    "looking it up copies that row and works nothing out. The same token always gets the same row, which is why a "
    "transformer adds a second vector that says where it stands.",
)

TOY = "toy"
TOY_WORDS = ["the", "cat", "sat", "on", "mat", "dog", "ran"]
_MOST_TOKENS = 64
_LONGEST_TEXT = 5_000  # characters
_AROUND = 4  # rows shown on each side of the chosen one


@view.endpoint
def look(
    call: Call, model: str, text: str, toy: list[list[float]], token: int, row: int | None, positions: bool
) -> dict[str, Any]:
    """The text's rows, and the table around the row with the ID `row`, or else that of the text's `token`."""
    table = Table(TOY_WORDS, toy) if model == TOY else call.table(model)
    within("The text's length", len(text), 0, _LONGEST_TEXT)
    found = table.lookup(text) if text.strip() else None
    tokens: list[dict[str, Any]] = [
        {"token": name, "id": number, "row": vector}
        for name, number, vector in (zip(found.tokens, found.ids, found.rows, strict=True) if found else ())
    ]
    if len(tokens) > _MOST_TOKENS:
        note(f"Showing the first {_MOST_TOKENS} of {len(tokens):,} tokens.")
        del tokens[_MOST_TOKENS:]
    for composed in dict.fromkeys(found.composed if found else ()):
        note(str(composed))

    if row is None and tokens:
        token = min(max(token, 0), len(tokens) - 1)
        centre = tokens[token]["id"]
    else:
        centre = within("The ID", row or 0, 0, len(table) - 1)
        token = next((place for place, each in enumerate(tokens) if each["id"] == centre), -1)
    added = _positions(call, model, table.dim) if positions else None
    if added:
        _add(tokens, added)
    _recipe(call, model, text, toy, added, row)

    contents, span = table.contents, 2 * _AROUND + 1
    start = max(min((centre or 0) - _AROUND, len(table) - span), 0)
    numbers = range(start, min(start + span, len(table)))
    vectors = contents.vectors.rows(numbers)
    sample = np.abs(contents.vectors.rows(range(0, len(table), 1 + len(table) // 200)))
    return {
        "tokens": tokens,
        "token": token,
        "id": centre,
        "rows": [{"token": contents.words[n], "id": n, "row": each} for n, each in zip(numbers, vectors, strict=True)],
        "size": {"words": len(table), "dim": table.dim, "parameters": len(table) * table.dim},
        "usual": float(np.quantile(sample, 0.99)) or 1,  # where the colours are full
    }


def _positions(call: Call, model: str, dim: int) -> Positions | None:
    if model == TOY:
        return sinusoidal_positions(_MOST_TOKENS, dim)
    offer = call.bench.model(model)
    if offer.kind != "transformer":
        note("A static table has no position vectors: a word gets the same row wherever it stands.")
        return None
    found = call.job(("positions", model), "Reading positions", lambda _: model_positions(offer.source), queued=False)
    if found is None or found.vectors.shape[1:] != (dim,):
        note(f"{offer.label} stores no position vectors as BERT or GPT-2 does. Many models mark order in attention.")
        return None
    if found.first:
        note(f"This model puts a token of its own before every text, so yours starts at position {found.first}.")
    return found


def _add(tokens: list[dict[str, Any]], added: Positions) -> None:
    if added.first + len(tokens) > len(added.vectors):
        raise WordkinError(f"This model has only {len(added.vectors):,} positions. Give a shorter text.")
    for position, each in enumerate(tokens, added.first):
        if each["row"] is not None:
            each |= {"position": position, "added": added.vectors[position]}
            each["sum"] = each["row"] + each["added"]


def _recipe(call: Call, model: str, text: str, toy: object, added: Positions | None, row: int | None) -> None:
    lines = ["table = " + python("wordkin.Table", TOY_WORDS, toy) if model == TOY else call.loading(model)]
    lines += [f"table.words[{row}], table.vectors[{row}]"] * (row is not None)
    lines += ["found = " + python("table.lookup", text)] * bool(text.strip())
    if added and text.strip():
        function = "sinusoidal_positions" if model == TOY else "model_positions"
        arguments: tuple[object, ...] = added.vectors.shape if model == TOY else (call.shown(model),)
        lines += [
            f"from wordkin.table.positions import {function}",
            f"added = {python(function, *arguments)}.vectors" + f"[{added.first}:]" * bool(added.first),
            "[row + position for row, position in zip(found.rows, added) if row is not None]",
        ]
    saved = '# after table.save("toy.wordkin")'
    name = "toy.wordkin" if model == TOY else call.shown(model)
    call.recipe(lines, [*[saved] * (model == TOY), command("lookup", name, text)] if text.strip() else [])
