"""From corpora to the words whose use differs between them, in one call."""

from collections.abc import Mapping, Sequence
from typing import Any, overload

from wordkin.errors import WordkinError, listed
from wordkin.machine import usable_threads
from wordkin.measure.change import CONTROLS, VECTORS
from wordkin.measure.change.courses import Courses
from wordkin.measure.change.dealing import Study
from wordkin.measure.change.groups import Grouping, read_groups
from wordkin.measure.change.ranking import rank
from wordkin.measure.change.shifts import Shift
from wordkin.measure.wordlists import WordList, read_words
from wordkin.progress import Reporter, silent
from wordkin.simd.jit import announce_compiling
from wordkin.table.queries import at_least_one
from wordkin.text.reading import Text
from wordkin.training.cluster.session import connect
from wordkin.training.gpu.device import check_device
from wordkin.training.options import sort_options
from wordkin.training.preparing import Preparer
from wordkin.training.settings import choose_settings

_MOST_CONTROLS = 200
_MOST_LANDMARKS = 20


@overload
def shift(*corpora: Text | Mapping[str, Text], words: None = None, **options: Any) -> Shift: ...
@overload
def shift(*corpora: Text | Mapping[str, Text], words: WordList, **options: Any) -> Courses: ...
def shift(
    *corpora: Any,
    words: WordList | None = None,
    toward: WordList | None = None,
    by: str | None = None,
    span: int | None = None,
    groups: Sequence[str] | None = None,
    document: str = "auto",
    controls: int = CONTROLS,
    vectors: str = "auto",
    top: int = 20,
    cluster: str | None = None,
    threads: int | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Shift | Courses:
    """Rank the words whose use differs between two groups of text, or follow `words` across any number of groups.

    The groups are the corpora, each as `train` takes it; or a dict from name to corpus; or what one folder holds;
    or the values of the field `by`. The keywords are the command's options, and `options` takes those of `train`
    about reading and settings.
    """
    if "runs" in options:
        raise WordkinError("shift takes no runs: it measures chance by dealing the documents again. Set controls=N.")
    reading, given = sort_options(options, shift)
    settings, most_threads, threads = choose_settings(**given), threads, usable_threads(threads)
    check_device(settings.device, cluster)
    if not 2 <= at_least_one(controls, "--controls") <= _MOST_CONTROLS:
        raise WordkinError(f"--controls must be from 2 to {_MOST_CONTROLS}, not {controls}.")
    if vectors not in VECTORS:
        raise WordkinError(f"--vectors must be one of {', '.join(VECTORS)}, not {vectors!r}.")
    if words is None and (toward is not None or vectors != "auto"):
        raise WordkinError("--toward and --vectors are for following chosen words. Name them with --words.")
    asked, landmarks = (
        [] if listing is None else read_words(listing, name, reading.encoding)
        for listing, name in ((words, "--words"), (toward, "--toward"))
    )
    if len(landmarks) > _MOST_LANDMARKS:
        raise WordkinError(f"--toward takes up to {_MOST_LANDMARKS} words, not {len(landmarks):,}. Choose fewer.")
    top = at_least_one(top, "--top")
    texts = corpora[0] if len(corpora) == 1 and isinstance(corpora[0], Mapping) else corpora
    only = groups.split(",") if isinstance(groups, str) else groups
    with announce_compiling(progress), connect(cluster, most_threads) as machines:
        preparer = Preparer(reading, settings, threads, progress, spread=machines.map if machines else None)
        found = read_groups(texts, Grouping(by, span, only, document), preparer)
        study = Study(found, settings, controls, threads, progress, machines)
        if asked:
            from wordkin.measure.change.following import follow

            return follow(study, asked, landmarks, vectors)
        if len(found.names) > 2:
            raise WordkinError(
                f"There are {len(found.names):,} groups: {listed(found.names)}. Name the words to follow across them "
                "with --words, or rank every word between two of them with --groups A,B."
            )
        return rank(study, top)
