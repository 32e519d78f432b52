"""Options that several commands share are declared once, as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any


def spread_signature(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The function's parameters, with each dataclass's fields in its place, for Typer to read."""
    spread: list[inspect.Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        if is_dataclass(parameter.annotation) and callable(parameter.annotation):
            spread += inspect.signature(parameter.annotation).parameters.values()
        else:
            spread.append(parameter)
    return [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]


def gather_arguments(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    """The function's own arguments, from the values of its spread signature."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if is_dataclass(group := parameter.annotation) and callable(group):
            arguments[name] = group(**{f.name: values[f.name] for f in fields(group) if f.init})
        else:
            arguments[name] = values[name]
    return arguments
