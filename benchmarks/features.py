"""Every feature, as a call, a command and a request of the page, beside its peer. `everything.py` times them.

They run in a folder that holds: text.txt, its halves a.txt and b.txt, and split.txt, the same text ready for peers;
model.wordkin, model.bin and tokenizer.json, trained on it, and its ids.npy; short.txt, a 200th of it, and pairs.tsv,
for transformers; and rows.wordkin, rows.txt and rows.bin, with a random row for every 50 bytes of the text.
{points} is a map's size. In a request, {text} is as much of text.txt as the page takes.
"""

from dataclasses import dataclass

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MODEL, ROWS = "table = wordkin.load('model.wordkin')", "table = wordkin.load('rows.wordkin')"
ENCODER = f"model = wordkin.load_encoder('hf:{MINILM}')"
GENSIM = "from gensim.models import KeyedVectors, Word2Vec"
KEYED = GENSIM + "; keyed = KeyedVectors.load_word2vec_format('{}.bin', binary=True)"
SENTENCES = f"from sentence_transformers import SentenceTransformer; peer = SentenceTransformer('{MINILM}')"
IDS = "import numpy; ids = numpy.load('ids.npy')"
LISTS = "one,two,first was,is,were in,on,at he,his,it"


@dataclass(frozen=True)
class Feature:
    """In Python code, what stands before ` >> ` is preparation: only a whole process's time includes it."""

    library: str
    command: str
    page: tuple[str, dict] | None = None
    peer: tuple[str, str] | None = None
    page_sizes: tuple[str, ...] = ("tiny", "large")


def training(options, peer=None):
    flags = " ".join(f"--{name} {value}".removesuffix(" True") for name, value in options.items())
    call = f"wordkin.train('text.txt', epochs=5, **{options!r})"
    chosen = {"method": options.get("method", "skipgram"), "runs": options.get("runs", 0)}
    request = "training/train", {"corpus": "text.txt", "dim": 100, "min_count": 5, "epochs": 5, **chosen}
    page = None if "phrases" in options else request
    return Feature(call, f"train text.txt -o out.wordkin --epochs 5 {flags}", page, peer)


def word2vec(skipgram):
    return "gensim", f"{GENSIM} >> Word2Vec(corpus_file='split.txt', sg={skipgram}, workers=2)"


def on_page(endpoint, model="model.wordkin", **parameters):
    return endpoint, {"model": model, **parameters}


def probe_on_page(models, seeds):
    return "context/probe", {
        "models": models,
        "seeds": seeds,
        "corpus": "text.txt",
        "expression": "was - is + are",
        "expect": "were",
    }


SAME_AS_GENSIM = {"sample": 0.001, "negative": 5}
FEATURES = {
    "skipgram": training(SAME_AS_GENSIM, word2vec(1)),
    "cbow": training(SAME_AS_GENSIM | {"method": "cbow"}, word2vec(0)),
    "subword": training(
        {"method": "subword"},
        ("fastText", "import fasttext >> fasttext.train_unsupervised('split.txt', thread=2, verbose=0)"),
    ),
    "glove": training({"method": "glove"}),
    "blend": training({"method": "blend"}),
    "phrases": training({"phrases": True}),
    "runs": training({"runs": 2}),
    "encode": Feature("wordkin.encode('text.txt', 'out.corpus')", "encode text.txt -o out.corpus"),
    "bpe train": Feature(
        "wordkin.bpe.train('text.txt', 2000)",
        "bpe train text.txt -o out.json --vocab-size 2000",
        ("tokens/learn", {"text": "{text}", "level": "byte"}),
        ("gigabpe", "import gigabpe >> gigabpe.train_tokenizer(['text.txt'], vocab_size=2000, output='out.json')"),
    ),
    "bpe decode": Feature(
        f"{IDS}; tokenizer = wordkin.bpe.load('tokenizer.json') >> tokenizer.decode_bytes(ids)",
        "bpe decode tokenizer.json ids.npy",
        peer=(
            "gigatoken",
            f"{IDS}; import gigatoken; peer = gigatoken.Tokenizer('tokenizer.json') >> peer.decode(ids)",
        ),
    ),
    "bpe encode": Feature(
        "tokenizer = wordkin.bpe.load('tokenizer.json') >> tokenizer.encode_many(open('text.txt').readlines())",
        "bpe encode tokenizer.json text.txt -o out.npy",
        on_page("tokens/compare", "tokenizer.json", text="{text}"),
        (
            "gigatoken",
            "import awkward, gigatoken; tokenizer = gigatoken.Tokenizer('tokenizer.json') >> "
            "tokenizer.encode_batch(open('text.txt').readlines())",
        ),
    ),
    "load text": Feature(
        "wordkin.load('rows.txt')",
        "info rows.txt",
        on_page("neighbours/examples", "rows.txt"),
        ("gensim", f"{GENSIM} >> KeyedVectors.load_word2vec_format('rows.txt')"),
    ),
    "load binary": Feature(
        "wordkin.load('rows.bin')",
        "info rows.bin",
        on_page("neighbours/examples", "rows.bin"),
        ("gensim", KEYED.format("rows").replace("; ", " >> ")),
    ),
    "convert": Feature(
        f"{ROWS} >> table.save('out.txt')",
        "convert rows.bin out.txt",
        peer=("gensim", KEYED.format("rows") + " >> keyed.save_word2vec_format('out.txt')"),
    ),
    "lookup": Feature(
        f"{ROWS} >> table.lookup('w1 w2')",
        "lookup rows.wordkin w1 w2",
        on_page("lookup/look", "rows.wordkin", text="w1 w2", toy=[], token=0, row=None, positions=False),
    ),
    "near": Feature(
        f"{ROWS} >> table.nearest('w1')",
        "near rows.wordkin w1",
        on_page("neighbours/near", "rows.wordkin", word="w1", k=10),
        ("gensim", KEYED.format("rows") + " >> keyed.most_similar('w1')"),
    ),
    "analogy": Feature(
        f"{ROWS} >> table.analogy('w1 - w2 + w3')",
        "analogy rows.wordkin 'w1 - w2 + w3'",
        on_page("neighbours/analogy", "rows.wordkin", expression="w1 - w2 + w3", k=10),
        ("gensim", KEYED.format("rows") + " >> keyed.most_similar(['w1', 'w3'], ['w2'])"),
    ),
    "audit": Feature(
        f"{MODEL} >> wordkin.audit(table, SHARED + '/eval/google/questions-words.txt')",
        "audit model.wordkin",
        on_page("neighbours/audit"),
        (
            "gensim",
            KEYED.format("model") + " >> keyed.evaluate_word_analogies(SHARED + '/eval/google/questions-words.txt')",
        ),
    ),
    "score": Feature(
        f"{MODEL} >> wordkin.score(table, MEN)",
        "score model.wordkin",
        peer=("gensim", KEYED.format("model") + " >> keyed.evaluate_word_pairs(MEN, delimiter=' ')"),
    ),
    "why": Feature(
        f"{MODEL} >> wordkin.why(table, 'first', 'one', 'text.txt')",
        "why model.wordkin first one --corpus text.txt",
        on_page("neighbours/evidence", corpus="text.txt", word="first", other="one"),
    ),
    "axis": Feature(
        f"{MODEL} >> wordkin.axis(table, positive='he', negative='it')",
        "axis model.wordkin --positive he --negative it",
    ),
    "weat": Feature(f"{MODEL} >> wordkin.weat(table, *{LISTS.split()})", f"weat model.wordkin {LISTS}"),
    "shift": Feature("wordkin.shift('a.txt', 'b.txt', epochs=2)", "shift a.txt b.txt --epochs 2"),
    "align": Feature(f"{MODEL} >> wordkin.align(table, table)", "align model.wordkin model.bin -o out.wordkin"),
    "map": Feature(
        f"{MODEL} >> wordkin.word_map(table, {{points}})",
        "map model.wordkin --limit {points} -o out.html",
        on_page("map/whole", size="{points}", seed=1),
        (
            "openTSNE",
            f"import openTSNE, wordkin; {MODEL} >> "
            "openTSNE.TSNE(metric='cosine', n_jobs=2).fit(table.vectors[:{points}].copy())",
        ),
    ),
    "search, table": Feature(
        f"{MODEL} >> wordkin.search(table, 'text.txt', 'the first war')",
        "search model.wordkin text.txt 'the first war'",
        on_page("sentences/search", corpus="text.txt", query="the first war"),
    ),
    "search": Feature(
        f"{ENCODER} >> wordkin.search(model, 'short.txt', 'the first war')",
        f"search hf:{MINILM} short.txt 'the first war'",
        on_page("sentences/search", f"hf:{MINILM}", corpus="short.txt", query="the first war"),
        ("sentence-transformers", f"{SENTENCES} >> peer.encode([*open('short.txt'), 'the first war'])"),
    ),
    "compare": Feature(
        f"{ENCODER} >> wordkin.compare_pairs(model, 'pairs.tsv', columns=(1, 2))",
        f"compare hf:{MINILM} --pairs pairs.tsv --columns 1,2",
        on_page("sentences/compare", f"hf:{MINILM}", first="a river bank", second="the bank lent money"),
        (
            "bert-score",
            f"import bert_score; peer = bert_score.BERTScorer('{MINILM}', 6) >> "
            "peer.score(*map(list, zip(*(line.split('\\t') for line in open('pairs.tsv')))))",
        ),
    ),
    "senses": Feature(
        f"{ENCODER} >> wordkin.senses(model, 'first', 'text.txt')",
        f"senses hf:{MINILM} first text.txt",
        on_page(
            "context/senses",
            f"hf:{MINILM}",
            corpus="text.txt",
            word="first",
            first="at first",
            second="first prize",
            count=None,
        ),
    ),
    "distill": Feature(
        f"{ENCODER} >> wordkin.distill(model, 'short.txt', min_count=1)",
        f"distill hf:{MINILM} short.txt -o out.wordkin --min-count 1",
    ),
    "probe": Feature(
        f"{ENCODER} >> wordkin.probe(model, 'text.txt', 'was - is + are', expect='were', candidates=20, contexts=5)",
        f"probe hf:{MINILM} text.txt 'was - is + are' --expect were --candidates 20 --contexts 5",
        probe_on_page(["model.wordkin"], 0),
    ),
    "charlm": Feature(
        "wordkin.charlm('text.txt', 'out.charlm', updates=30)",
        "charlm text.txt -o out.charlm --updates 30",
        probe_on_page([], 1),
        page_sizes=("tiny",),  # it always trains on Shakespeare
    ),
}
