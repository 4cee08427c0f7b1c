import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.text.splitting import Splitter

WORDS = Splitter("words")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't stop, Mr. O’Neil!", ["don't", "stop", "mr", "o'neil"]),
        ("'quoted' well-known _stressed_ new_york", ["quoted", "well", "known", "stressed", "new_york"]),
        ("Straße GRÜN gru\u0308n", ["straße", "grün", "grün"]),
        ("hy\u00adphen zero\u200bwidth \ufeffmark", ["hyphen", "zero", "width", "mark"]),
        ("«Герой» — НАШЕГО времени", ["герой", "нашего", "времени"]),
        ("ΟΔΟΣ οδος", ["οδος", "οδος"]),
        ("İstanbul istanbul", ["istanbul", "istanbul"]),
        ("हिन्दी में लिखा। क्\u200dष", ["हिन्दी", "में", "लिखा", "क्\u200dष"]),
        ("می\u200cخواهم، كِتَاب", ["می\u200cخواهم", "كِتَاب"]),
        ("צה״ל col·lecció", ["צה״ל", "col·lecció"]),
        ("한국어 \u1112\u1161\u11ab", ["한국어", "한"]),
        ("我爱Python。", ["我", "爱", "python"]),
        ("コーヒーを飲む", ["コーヒー", "を", "飲", "む"]),
        ("น้ำดี", ["น้", "ำ", "ดี"]),
        ("good👍🏽day ❤️ © 🇩🇪", ["good", "👍🏽", "day", "❤️", "🇩🇪"]),
        ("R2D2 in 1977", ["r2d2", "in", "1977"]),
    ],
)
def test_words_in_many_scripts(text, expected):
    assert WORDS.words(text) == expected


def test_keep_case_still_normalises():
    assert Splitter("words", keep_case=True).words("Gru\u0308n GRÜN") == ["Grün", "GRÜN"]


def test_whitespace_takes_tokens_as_they_are():
    assert Splitter("whitespace").words("SKU-1 gru\u0308n\t<b>") == ["SKU-1", "gru\u0308n", "<b>"]


@given(st.text())
def test_a_word_is_its_own_normal_form(text):
    for word in WORDS.words(text):
        assert WORDS.normalise(word) == word
