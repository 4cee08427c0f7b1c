"""Sorts a call's keywords into those about reading and those about training."""

import dataclasses
from collections.abc import Callable
from typing import Any

from wordkin.errors import WordkinError, listed
from wordkin.text.reading import Reading
from wordkin.training.settings import Settings


def sort_options(options: dict[str, Any], caller: Callable[..., Any]) -> tuple[Reading, dict[str, Any]]:
    """The second are for `choose_settings`. A refusal also lists the keywords that `caller` takes itself."""
    for_reading, for_training = ([field.name for field in dataclasses.fields(kind)] for kind in (Reading, Settings))
    if unknown := sorted(set(options) - {*for_reading, *for_training, "preset"}):
        known = ", ".join([*for_training, "preset", *for_reading, *(caller.__kwdefaults__ or ())])
        raise WordkinError(f"There is no option called {listed(unknown)}. The options are {known}.")
    reading = Reading(**{name: options[name] for name in for_reading if name in options})
    return reading, {name: value for name, value in options.items() if name not in for_reading}
