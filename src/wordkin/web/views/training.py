"""View 3: watching a toy corpus sort itself on the plane, and training on the user's own files."""

import functools
from pathlib import Path
from typing import Any

import wordkin
from wordkin.data import FOUR_TOPICS
from wordkin.errors import WordkinError, collected_notes, listed, note
from wordkin.progress import Reporter
from wordkin.text.paths import Source
from wordkin.web.bench import Bench
from wordkin.web.calls import Call
from wordkin.web.offers import Corpus, Model, short_path
from wordkin.web.recipes import command, python
from wordkin.web.views import View, within

view = View(
    3,
    "Training",
    "Company shapes the rows",
    "The rows start as random numbers, here two for each word so that they can be drawn. Training nudges each word "
    "to predict the words around it, so words that keep the same company drift together. The colours are only for "
    "you: the trainer sees nothing but the sentences.",
)

TOPICS = {
    "animals": "cat dog fox owl cow pig hen horse sheep wolf bear mouse",
    "food": "rice bread soup cake pie egg cheese jam tea milk corn apple",
    "places": "city town village harbour market school castle station farm church street square",
    "weather": "rain snow fog hail wind frost storm sleet mist thunder drizzle breeze",
}
# With more negatives, all words lean one way and two dimensions leave too little room for four topics.
TOY_SETTINGS = {"dim": 2, "window": 4, "negative": 1, "sample": 0.005, "epochs": 60}
DROPPED = "dropped:"
_MOST_TRAINED = 50
_CONTROLS = {
    "--dim": "Dimensions",
    "--min-count": "Minimum count",
    "--epochs": "Epochs",
    "--runs": "Runs",
    "--field": "Column or field",
    "--encoding": "Encoding",
}


@view.endpoint
def watch(call: Call, seed: int) -> dict[str, Any]:
    """Every epoch of one real run. The page plays them back, so it can also pause, step and go back."""

    def record(seed: int, report: Reporter) -> Any:
        from wordkin.training.recording import record_training

        return record_training(FOUR_TOPICS, progress=report, seed=seed, **TOY_SETTINGS)

    # Only the first run can be slow, by compiling. The rest take milliseconds, and need not queue behind long jobs.
    call.job(("toy",), "Getting ready to train", functools.partial(record, 1), queued=False)
    recording, text = record(seed, lambda _: None), short_path(FOUR_TOPICS)
    call.recipe(
        [
            "from wordkin.training.recording import record_training",
            python("record_training", text, **TOY_SETTINGS, seed=seed) + ".vectors  # after each epoch",
        ],
        [command("train", text, o="topics.wordkin", **TOY_SETTINGS, seed=seed)],
    )
    topics = {topic: words.split() for topic, words in TOPICS.items()}
    return {"run": recording, "topics": topics, "sentences": FOUR_TOPICS.read_text("utf-8").splitlines()}


@view.endpoint
def train(
    call: Call,
    corpus: str,
    method: str,
    dim: int,
    min_count: int,
    epochs: int = 0,
    runs: int = 0,
    field: str = "",
    encoding: str = "",
) -> dict[str, Any]:
    """Train on an offered corpus or on dropped files; 0 epochs is the usual. The model is then on offer everywhere."""
    text = _dropped(call.bench, corpus, field, encoding) if corpus.startswith(DROPPED) else call.bench.corpus(corpus)
    options = {"method": method, "dim": within("Dimensions", dim, 1, 1000), "min_count": min_count}
    options |= {"epochs": epochs} if within("Epochs", epochs, 0, 1000) else {}
    options |= {"runs": runs} if within("Runs", runs, 0, 50) else {}
    options |= text.reading
    key = "train", corpus, *options.items()
    make = functools.partial(_train, call.bench, text, options)
    made = call.job(key, f"Training on {text.label}", make, keep=_MOST_TRAINED)
    call.recipe(
        ["table = " + python("wordkin.train", text.shown_as, **options), python("table.save", made["file"])],
        [command("train", *text.shown_as, o=made["file"], **options)],
    )
    return made


def _dropped(bench: Bench, name: str, field: str, encoding: str) -> Corpus:
    paths = bench.uploads.files(name.removeprefix(DROPPED))
    reading = {
        key: value for key, value in {"field": field, "encoding": encoding}.items() if value not in ("", "utf-8")
    }
    names = [path.name for path in paths]
    return Corpus(name, listed(names, 1), [Source(path, named=len(paths) == 1) for path in paths], names, reading)


def _for_the_page(bench: Bench, text: Corpus, message: str) -> str:
    """The library names options, where the page has controls. Only dropped files have those for reading."""
    for option, label in _CONTROLS.items():
        if text.name.startswith(DROPPED) or option not in ("--field", "--encoding"):
            message = message.replace(option, f"“{label}”")
    return bench.uploads.without_folder(message)


def _trained(bench: Bench) -> int:
    return sum(name.startswith("trained:") for name in list(bench.models))


def _train(bench: Bench, text: Corpus, options: dict[str, Any], report: Reporter) -> dict[str, Any]:
    if _trained(bench) >= _MOST_TRAINED:
        raise WordkinError(f"The page keeps {_MOST_TRAINED} models. Download those you want, and start it again.")
    try:
        with collected_notes() as notes:
            table = wordkin.train(text.files, progress=report, **options)
    except WordkinError as error:
        raise WordkinError(_for_the_page(bench, text, str(error))) from error
    for message in notes:
        note(_for_the_page(bench, text, message))
    table.save(path := bench.new_file(".wordkin"))
    file = (Path(text.shown_as[0]).name.partition(".")[0].replace("*", "") or "model") + ".wordkin"
    label = f"Trained here, {_trained(bench) + 1}: {text.label}"
    model = Model(f"trained:{path.stem}", label, "table", str(path), corpus=text.name, shown_as=file)
    bench.corpora[text.name], bench.models[model.name] = text, model
    return {"model": model.name, "file": file, "address": bench.share(path, file), "info": table.info()}
