"""The audit's answers, against gensim, a NumPy twin and examples small enough to work on paper."""

import itertools
import json
import lzma

import numpy as np
import pytest
from analogy_support import google_format, planted, twin, unit_rows, written_out
from gensim.models import KeyedVectors
from safetensors.numpy import save_file
from scipy.optimize import minimize
from scipy.stats import mannwhitneyu
from tokenizers import Tokenizer, models, pre_tokenizers

import wordkin
from wordkin.data import GOOGLE_ANALOGIES
from wordkin.measure.analogies import relations as relation_methods

pytestmark = pytest.mark.filterwarnings("ignore:.*from an earlier row in another case")
ROYAL = wordkin.Table(["man", "woman", "king", "queen"], [[1, 0, 0], [1, 0.2, 0], [0, 0, 1], [0, 1, 1]])


def assert_same_as_gensim(table, path, cutoff=300_000, match_case=False):
    peer = KeyedVectors(table.dim)
    peer.add_vectors(list(table.words), table.vectors.copy())
    accuracy, sections = peer.evaluate_word_analogies(str(path), cutoff, case_insensitive=not match_case)
    audit = wordkin.audit(table, path, cutoff=cutoff, match_case=match_case)
    fold = str if match_case else str.upper
    ours = {True: [], False: []}
    for one in audit.outcomes():
        if one["answered"]:
            ours[one["add_right"]].append(tuple(fold(one[key]) for key in ("a", "a_prime", "b", "expected")))
    assert (ours[True], ours[False]) == (sections[-1]["correct"], sections[-1]["incorrect"])
    assert audit.accuracy.constrained == pytest.approx(accuracy)
    assert 0 < accuracy < 1
    return audit


@pytest.mark.parametrize(
    ("cased", "cutoff", "match_case"),
    [(False, 300_000, False), (False, 900, False), (True, 300_000, False), (True, 1500, False), (True, 2500, True)],
)
def test_equals_gensim_question_for_question(tmp_path, cased, cutoff, match_case):
    table, relations = planted(1, pairs=14, cased=cased)
    (path := tmp_path / "questions.txt").write_text(google_format(relations))
    assert_same_as_gensim(table, path, cutoff, match_case)


def test_equals_gensim_on_the_google_set(tmp_path, shakespeare):
    (path := tmp_path / "google.txt").write_bytes(lzma.decompress(GOOGLE_ANALOGIES.read_bytes()))
    by_file, bundled = assert_same_as_gensim(shakespeare, path), wordkin.audit(shakespeare)
    assert by_file.overall == bundled.overall
    assert [(kind.name, kind.questions) for kind in bundled.kinds] == [("semantic", 8869), ("syntactic", 10675)]
    assert (bundled.questions, len(bundled.categories)) == (19_544, 14)


def test_gives_up_like_gensim_when_five_spellings_of_inputs_come_first(tmp_path):
    kings = ["king", "King", "KING", "kinG", "kIng", "kiNg"]
    vectors = [[1, 0, 0], [1, 0.2, 0], [0, 1, 1], *([0, 0.01 * i, 1] for i in range(6))]
    table = wordkin.Table(["man", "woman", "queen", *kings], vectors)
    (path := tmp_path / "questions.txt").write_text(": royal\nman woman king queen\nking queen man woman\n")
    assert assert_same_as_gensim(table, path).accuracy.constrained == 0.5
    assert wordkin.audit(table, path, cutoff=8).accuracy.constrained == 1


@pytest.mark.parametrize(("cased", "dim"), [(False, 20), (True, 7)])
def test_every_method_equals_its_definition(cased, dim):
    table, relations = planted(2, pairs=5, cased=cased, dim=dim, fillers=600)
    questions = [question for some in written_out(relations).values() for question in some]
    questions += [
        ("capital-from0", "capital-to0", "capital-from1", "filler3/capital-to1/absent/filler4"),
        ("capital-from0", "capital-to0", "capital-from1", "capital-to0"),
        ("capital-from0", "capital-to0", "capital-from0", "capital-to0/filler9"),
    ]
    audit = wordkin.audit(table, questions, also="pair-distance")
    for question, found in zip(questions, audit.outcomes(), strict=True):
        expected = twin(table, *question[:3], question[3].split("/"))
        assert {key: found[key] for key in expected} == expected
    assert audit.impossible == 1
    assert audit.to_frame()["add"].tolist() == [one["add"] for one in audit.outcomes()]


def test_group_figures_follow_from_the_outcomes():
    table, relations = planted(3)
    relations["capital"] = [*relations["capital"][:4], ("absent", "filler1")]
    audit = wordkin.audit(table, relations)
    asked = [one for one in audit.outcomes() if one["answered"]]
    assert (audit.questions, audit.answered, audit.unknown_words) == (132, 124, ("absent",))
    for method in ("add", "mul_allowed", "only_b", "reverse"):
        shares = [np.mean([o[f"{method}_right"] for o in asked if o["category"] == name]) for name in relations]
        right, accuracy = sum(one[f"{method}_right"] for one in asked), audit.overall.methods[method]
        assert [group.methods[method].micro for group in audit.categories] == pytest.approx(shares)
        assert (accuracy.micro, accuracy.of_all) == pytest.approx((right / 124, right / 132))
        assert accuracy.macro == pytest.approx(np.mean(shares))
        assert accuracy.interval[0] <= accuracy.micro < accuracy.interval[1]
    assert [one["reverse_right"] for one in asked] == [one["reverse"] == one["b"] for one in asked]
    solved = [one for one in asked if one["add_right"]]
    assert audit.overall.solved.need_exclusion == sum(not one["add_allowed_right"] for one in solved) > 0
    assert audit.overall.solved.by_neighbour == sum(one["only_b_right"] for one in solved) > 0
    for word in ("b", "a_prime", "a"):
        assert getattr(audit.overall.returned, word) == sum(one["add_allowed"] == one[word] for one in asked)
    ranks = sorted(one["add_rank"] for one in asked)
    assert audit.overall.ranks["add"].median == ranks[61]
    assert audit.overall.methods["add_top10"].right == sum(rank <= 10 for rank in ranks)


def test_queen_needs_the_rule_and_coverage_stands_beside_accuracy():
    questions = ["man woman king queen", "man woman duke queen", "boy girl king queen", "man woman king duchess"]
    audit = wordkin.audit(ROYAL, questions)
    data = json.loads(audit.to_json())
    assert (data["questions"], data["answered"]) == (4, 1)
    assert data["accuracy"] == {"constrained": 1.0, "unconstrained": 0.0}
    assert data["overall"]["returned"] == {"answer": 0, "b": 1, "a_prime": 0, "a": 0, "other": 0}
    for fragment in ("25.0% coverage", "100.0% of those answered", "25.0% of all", "cut-off 300,000", "case ignored"):
        assert fragment in str(audit)


def test_threads_never_change_the_result():
    table, relations = planted(4, fillers=6000, cased=True)
    one, two = (wordkin.audit(table, relations, threads=threads, also="all") for threads in (1, 2))
    assert one.to_json() == two.to_json()
    assert list(one.outcomes()) == list(two.outcomes())


def test_ties_go_to_the_earlier_row_and_never_flatter_the_rank():
    table = wordkin.Table([f"w{i}" for i in range(1500)], np.ones((1500, 4)))
    (outcome,) = wordkin.audit(table, ["w0 w1 w3 w1400"]).outcomes()
    assert (outcome["add"], outcome["add_allowed"], outcome["add_rank"]) == ("w2", "w0", 1497)


def test_a_zero_vector_neither_asks_nor_answers():
    table = wordkin.Table(["pad", *ROYAL.words], [[0, 0, 0], *ROYAL.vectors])
    with pytest.warns(wordkin.WordkinWarning, match="zeros"):
        audit = wordkin.audit(table, ["man woman king queen", "man woman pad queen"])
    assert audit.answered == 1
    assert "pad" not in next(audit.outcomes()).values()


def test_a_table_of_nothing_but_the_inputs_gives_no_answer():
    audit = wordkin.audit(ROYAL, ["man woman king woman"], cutoff=3, also="pair-distance")
    assert next(audit.outcomes())["add"] is None
    assert json.loads(audit.to_json())["overall"]["ranks"]["add"]["median"] is None


def test_a_vector_taken_from_another_case_is_reported():
    table = wordkin.Table(["Man", *ROYAL.words], [[0, 1, 0], *ROYAL.vectors])
    with pytest.warns(wordkin.WordkinWarning, match="1 of 4 words .* 'man' does from 'Man'"):
        wordkin.audit(table, ["man woman king queen"])


def test_words_are_found_across_unicode_forms_and_as_phrases():
    table = wordkin.Table(["caf\xe9", "new_york", "stra\xdfe", "x"], ROYAL.vectors)
    assert wordkin.audit(table, [("Cafe\u0301", "New York", "STRASSE", "x")]).accuracy.constrained == 1


def test_a_subword_table_is_asked_about_whole_words(tmp_path):
    tokens = ["king", "duke", "▁man", "▁woman", "▁King", "▁queen"]
    vectors = [[0, 0.2, 1], [-1, 0, 0], *ROYAL.vectors]
    tokenizer = Tokenizer(models.WordLevel({token: row for row, token in enumerate(tokens)}, unk_token="duke"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    save_file({"wte.weight": np.array(vectors, np.float32)}, tmp_path / "model.safetensors")
    royal, ducal = wordkin.audit(tmp_path, ["man woman king queen", "man woman duke queen"]).outcomes()
    assert (royal["add"], royal["add_right"], royal["add_allowed"]) == ("▁queen", True, "king")
    assert ducal["unknown"] == "duke"


def test_3cosavg_leaves_out_the_pair_that_is_asked():
    table, relations = planted(5)
    units = dict(zip(table.words, unit_rows(table), strict=True))
    for one in wordkin.audit(table, relations, also=["avg"]).outcomes():
        offset = np.mean([units[y] - units[x] for x, y in relations[one["category"]] if x != one["b"]], axis=0)
        ranking = [table.words[row] for row in np.argsort(-unit_rows(table) @ (units[one["b"]] + offset))[:2]]
        assert (one["avg_allowed"], one["avg"]) == (ranking[0], ranking[ranking[0] == one["b"]])


def test_lrcos_classifier_is_the_balanced_logistic_regression():
    random = np.random.default_rng(0)
    sources, targets, noise = random.normal(size=(3, 30, 12)) / 12**0.5 + [[[0.2]], [[-0.1]], [[0]]]
    fits = relation_methods.classifiers(sources, targets, noise, ~np.eye(30, dtype=bool))
    examples = np.vstack([targets[1:], *[sources[1:]] * 4, noise[1:]])
    signs = np.repeat([1, -1], [29, 145])
    weights = len(signs) / 2 / np.where(signs > 0, 29, 145)
    best = minimize(
        lambda w: w[:-1] @ w[:-1] / 2 + weights @ np.logaddexp(0, -signs * (examples @ w[:-1] + w[-1])), fits[0] * 0
    )
    assert fits[0] == pytest.approx(best.x, abs=1e-3)


def test_lrcos_prefers_a_word_of_the_answers_class_to_a_nearer_one():
    own = np.eye(12)
    words = [f"{kind}{i}" for kind in ("land", "city", "lands") for i in range(10)]
    vectors = [own[i] + lean for lean in (own[10], own[11], own[10] * 0.9) for i in range(10)]
    vectors[10:20] = [own[i] * 2 + own[11] + own[10] * 0.2 for i in range(10)]
    audit = wordkin.audit(wordkin.Table(words, vectors), [(f"land{i}", f"city{i}") for i in range(10)], also="lrcos")
    assert (audit.overall.methods["lrcos"].micro, audit.overall.methods["only_b"].micro) == (1, 0)


def test_consistency_equals_its_definition_and_is_chance_for_unrelated_pairs():
    table, relations = planted(6, pairs=30, noise=0.5)
    relations = {"real": relations["capital"], "none": [(f"filler{i}", f"filler{i + 40}") for i in range(40)]}
    real, none = (group.consistency for group in wordkin.audit(table, relations, also="consistency").categories)
    sources, targets = (unit_rows(table)[[table.id(w) for w in side]] for side in zip(*relations["real"], strict=True))

    def cosines(offsets):
        return [x @ y / np.linalg.norm(x) / np.linalg.norm(y) for x, y in itertools.combinations(offsets, 2)]

    true = cosines(targets - sources)
    shuffled = [c for step in range(1, 30) for c in cosines(np.roll(targets, step, axis=0) - sources)]
    assert real.ocs == pytest.approx(np.mean(true), abs=1e-5)
    assert real.pcs == pytest.approx(mannwhitneyu(true, shuffled).statistic / len(true) / len(shuffled), abs=0.01)
    assert real.pcs > 0.8
    assert (none.ocs, none.pcs) == pytest.approx((0, 0.5), abs=0.04)


def test_a_category_with_one_pair_has_nothing_to_learn_from():
    with pytest.warns(wordkin.WordkinWarning, match="no other pair"):
        audit = wordkin.audit(ROYAL, ["king queen king queen"], also="all")
    assert (audit.overall.methods["avg"].right, audit.overall.consistency) == (0, None)


def test_models_are_compared_on_the_questions_that_all_can_answer():
    (noisy, relations), (clean, _) = planted(7, pairs=20, noise=1.2), planted(7, pairs=20, noise=0.2)
    kept = [word for word in clean.words if word != "capital-from0"]
    smaller = wordkin.Table(kept, [clean[word] for word in kept])
    comparison = wordkin.audit({"noisy": noisy, "clean": smaller, "again": noisy}, relations, also="consistency")
    assert (comparison.questions, comparison.answered) == (1140, 1102)
    assert [(one.answered, one.answerable) for one in comparison.models[:2]] == [(1102, 1140), (1102, 1102)]
    relations["capital"].pop(0)
    alone = [wordkin.audit(table, relations).accuracy.constrained for table in (noisy, smaller)]
    gain, none = (contrast.overall["add"] for contrast in comparison.differences)
    assert gain.value == pytest.approx(alone[1] - alone[0])
    assert (gain.clear, none.clear, none.interval) == (True, False, (0, 0))
    assert "a clear difference" in str(comparison)
    assert f"{comparison.models[1].overall.consistency.pcs:.3f}" in str(comparison)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questions": ["x y z w"]}, "None of the 1 question .* lacks 'x'"),
        ({"questions": ["man woman king"]}, "item 1"),
        ({"questions": []}, "no questions"),
        ({"also": "magic"}, "--also takes"),
        ({"cutoff": -1}, "--cutoff"),
        ({"tables": []}, "Give a wordkin.Table"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.audit(**{"tables": ROYAL} | options)
