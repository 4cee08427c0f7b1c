"""Tables with planted relations, and a plain NumPy twin of the audit."""

import itertools

import numpy as np

import wordkin


def planted(seed=0, *, pairs=8, fillers=1200, dim=20, noise=0.9, cased=False):
    """A table, and three categories of pairs whose offsets agree up to `noise`."""
    random = np.random.default_rng(seed)
    rows = {f"filler{i}": random.normal(size=dim) for i in range(fillers)}
    relations = {}
    for name in ("capital", "gram1-plural", "gram2-past"):
        offset, relations[name] = random.normal(size=dim), []
        for i in range(pairs):
            source, target = f"{name}-from{i}", f"{name}-to{i}"
            rows[source] = random.normal(size=dim)
            rows[target] = rows[source] + 0.6 * offset + noise * random.normal(size=dim)
            relations[name].append((source, target))
    for word in list(rows) if cased else ():
        for spelling in (word.upper(), word.title()):
            if random.random() < 0.7:
                rows[spelling] = rows[word] + 0.3 * random.normal(size=dim)
    words = random.permutation(list(rows)).tolist()
    return wordkin.Table(words, [rows[word] * random.uniform(0.5, 3) for word in words]), relations


def written_out(relations):
    return {name: [(*x, *y) for x, y in itertools.permutations(pairs, 2)] for name, pairs in relations.items()}


def google_format(relations):
    return "".join(
        f": {name}\n" + "".join(" ".join(question) + "\n" for question in questions)
        for name, questions in written_out(relations).items()
    )


def unit_rows(table):
    vectors = table.vectors.astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def twin(table, a, a2, b, answers):
    """Each method's word and the ranks for one question, from the definitions, with case ignored."""
    units, keys = unit_rows(table), np.char.upper(table.words)
    va, va2, vb, vb2 = (units[np.argmax(keys == word.upper())] for word in (a, a2, b, answers[0]))
    inputs, backwards = (np.isin(keys, np.char.upper([a, a2, last])) for last in (b, answers[0]))
    right = np.isin(keys, np.char.upper(answers))

    def best(scores, barred):
        return table.words[np.argmax(np.where(barred, -np.inf, scores))]

    def near(vector):
        return (1 + units @ vector) / 2

    found = {
        "only_b": best(units @ vb, inputs),
        "ignore_a": best(units @ (va2 + vb), inputs),
        "add_opposite": best(units @ (vb - va2 + va), inputs),
        "reverse": best(units @ (vb2 - va2 + va), backwards),
        "reverse_only_b": best(units @ vb2, backwards),
        "pair_distance": best((units - vb) @ (va2 - va) / (np.linalg.norm(units - vb, axis=1) + 1e-30), inputs),
    }
    for name, scores in (("add", units @ (va2 - va + vb)), ("mul", near(va2) * near(vb) / (near(va) + 0.001))):
        found |= {name: best(scores, inputs), f"{name}_allowed": best(scores, False)}
        found[f"{name}_right"] = bool(right[table.words.index(found[name])])
        reachable = scores[right & ~inputs]
        found[f"{name}_rank"] = 1 + int((scores[~inputs] > reachable.max()).sum()) if len(reachable) else None
    return found
