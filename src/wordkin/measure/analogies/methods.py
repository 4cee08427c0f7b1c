"""The ways of answering a : a′ :: b : ?, by the names that results use."""

EXTRAS = ("avg", "lrcos", "pair-distance", "consistency")

TITLES = {
    "add": "3CosAdd",
    "add_allowed": "3CosAdd, inputs allowed",
    "add_top10": "3CosAdd, top 10",
    "mul": "3CosMul",
    "mul_allowed": "3CosMul, inputs allowed",
    "mul_top10": "3CosMul, top 10",
    "only_b": "ONLY-B",
    "ignore_a": "IGNORE-A",
    "add_opposite": "ADD-OPPOSITE",
    "reverse": "3CosAdd, reversed",
    "reverse_only_b": "ONLY-B, reversed",
    "avg": "3CosAvg",
    "avg_allowed": "3CosAvg, inputs allowed",
    "lrcos": "LRCos",
    "lrcos_allowed": "LRCos, inputs allowed",
    "pair_distance": "PairDistance",
}

MEANINGS = {
    "add": "nearest to b − a + a′, the published score",
    "add_allowed": "the same, but a, a′ or b may win",
    "add_top10": "the right answer is among the first ten",
    "mul": "cosines multiplied instead of added",
    "mul_allowed": "the same, but a, a′ or b may win",
    "mul_top10": "the right answer is among the first ten",
    "only_b": "nearest to b, with no offset",
    "ignore_a": "nearest to b + a′",
    "add_opposite": "nearest to b + a − a′, the wrong way",
    "reverse": "asked backwards, a′ : a :: b′ : ?",
    "reverse_only_b": "nearest to b′, with no offset",
    "avg": "b plus the mean offset of the other pairs",
    "avg_allowed": "the same, but b may win",
    "lrcos": "near b, and like the other pairs' answers",
    "lrcos_allowed": "the same, but b may win",
    "pair_distance": "the offset from b most parallel to a′ − a",
}
