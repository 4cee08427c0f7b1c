"""Sequences of items, in the shapes in which they are saved."""

import csv
import json

import pandas
import pytest

import wordkin
from wordkin.errors import collected_notes
from wordkin.text.reading import Reading, read_items

SESSIONS = [[f"SKU-{number % 3}.{(number + step) % 7}" for step in range(2 + number % 4)] for number in range(40)]
EVENTS = sorted(
    (number + 3 * step, number, item) for number, items in enumerate(SESSIONS) for step, item in enumerate(items)
)


def write(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path, field, **options):
    with collected_notes() as notes:
        return list(read_items(path, Reading(field=field, **options))), " ".join(notes)


@pytest.mark.parametrize("join", [" ".join, "|".join, ", ".join, ";".join, str, json.dumps])
def test_ids_stay_whole(tmp_path, join):
    lines, notes = read(write(tmp_path / "s.csv", ["items"], *([join(items)] for items in SESSIONS)), "items")
    assert lines == SESSIONS and "SKU-0.0" in notes


def test_ids_in_plain_text_get_the_remedy(tmp_path):
    (path := tmp_path / "s.txt").write_text("\n".join(map(" ".join, SESSIONS)))
    assert "--split whitespace" in read(path, None, unit="line")[1]
    assert read(path, None, split="whitespace")[1] == ""


def test_one_odd_record_changes_no_other(tmp_path):
    path = write(tmp_path / "s.csv", ["items"], ["gift card"], *(["|".join(items)] for items in SESSIONS))
    assert read(path, "items")[0] == [["gift card"], *SESSIONS]


@pytest.mark.parametrize("text", ["In 1999, 2 of 3 left", "Title 1 | Site 2", "17 4 256"])
def test_text_and_plain_numbers_stay_text(tmp_path, text):
    assert read(write(tmp_path / "t.csv", ["text"], [text], [text]), "text") == ([text + "\n"] * 2, "")


def test_a_log_is_grouped_as_pandas_groups_it_even_across_files(tmp_path):
    header = ["time", "Session", "item"]
    write(tmp_path / "1.csv", header, *EVENTS[:50])
    write(tmp_path / "2.csv", header, *EVENTS[50:], [99, "", "stray"])
    lines, notes = read(tmp_path, "item by session")
    assert lines == pandas.DataFrame(EVENTS, columns=header).groupby("Session", sort=False)["item"].agg(list).tolist()
    assert "left out 1 record" in notes


def test_a_log_in_json_lines_keeps_numbers_and_spaces(tmp_path):
    events = [{"s": 1, "i": 7}, {"s": 2, "i": "Whole Milk"}, {"s": 1, "i": 8}]
    (path := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    assert read(path, "i by s")[0] == [["7", "8"], ["Whole Milk"]]


def test_a_log_read_as_it_stands_gets_the_remedy(tmp_path):
    path = write(tmp_path / "log.csv", ["time", "session", "item"], *EVENTS)
    assert "--field 'item by session'" in read(path, "item")[1]
    with pytest.raises(wordkin.WordkinError, match="no field 'visit'"):
        read(path, "item by visit")


def test_a_column_may_have_by_in_its_name(tmp_path):
    assert read(write(tmp_path / "t.csv", ["Said by user"], ["hello"]), "said by user")[0] == ["hello\n"]


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_every_shape_gives_one_model_whose_lines_can_be_cited(tmp_path):
    shapes = {
        "item by session": write(tmp_path / "log.csv", ["time", "session", "item"], *EVENTS),
        "items": write(tmp_path / "s.csv", ["items"], *(["|".join(items)] for items in SESSIONS)),
    }
    expected = wordkin.train(SESSIONS, dim=4, min_count=1, epochs=50)
    for field, path in shapes.items():
        table = wordkin.train(path, field=field, dim=4, min_count=1, epochs=50)
        assert table.words == expected.words and (table.vectors == expected.vectors).all()
        evidence = wordkin.why(table, "SKU-0.0", "SKU-0.1", path, field=field)
        assert evidence.corpus_matches and "[SKU-0.0] [SKU-0.1]" in evidence.together.lines[0].marked()
