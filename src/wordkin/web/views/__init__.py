"""Each module here that has a `view` is a view of the page, drawn by static/views/NAME.js and styled by NAME.css.

An endpoint is a function of a `Call` and of annotated parameters, which the page sends as JSON. It runs in a worker
thread and returns a `Result`, or anything else that `results.plain` takes, or bytes. What takes over a tenth of a
second goes through `Call.job`. Keep a module's imports light: all are loaded before the page opens.
"""

import importlib
import inspect
import pkgutil
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from wordkin.errors import WordkinError
from wordkin.web.calls import Call

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


@dataclass
class View:
    number: int
    """Its place in the way of the data."""
    title: str
    """A word, for the navigation."""
    headline: str
    about: str
    """Two or three sentences."""
    endpoints: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def endpoint(self, function: Endpoint) -> Endpoint:
        """Answer POST /api/VIEW/FUNCTION."""
        self.endpoints[function.__name__] = function
        return function


def find_views() -> dict[str, View]:
    modules = {each.name: importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)}
    views = {name: module.view for name, module in modules.items() if hasattr(module, "view")}
    return dict(sorted(views.items(), key=lambda item: item[1].number))


def run_endpoint(function: Callable[..., Any], call: Call, given: dict[str, Any]) -> Any:
    try:
        inspect.signature(function).bind(call, **given)
    except TypeError as error:
        raise WordkinError(f"This request does not fit ({error!s:.200}). Load the page again.") from error
    for name, value in given.items():
        if not _fits(value, function.__annotations__[name]):
            raise WordkinError(f"{value!r:.60} cannot be the {name.replace('_', ' ')}. Check what was typed.")
    return function(call, **given)


def within(name: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise WordkinError(f"{name} must be from {least:,} to {most:,}, not {value}.")
    return value


def _fits(value: Any, kind: Any) -> bool:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return any(_fits(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin is list:
        return isinstance(value, list) and all(_fits(item, parts[0]) for item in value)
    return type(value) is kind or (kind is float and type(value) is int)
