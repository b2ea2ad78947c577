"""The lines of Python that repeat an analysis. Values become text only through `repr`, so names stay text."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from inspect import signature
from typing import Any, Self

import icc_core
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import FileRecord

_LONGEST_LINE = 100


@dataclass(frozen=True)
class Identifier:
    name: str


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any]
    method: tuple[str, tuple[Any, ...]] | None = None

    def then(self, method: str, *arguments: Any) -> Self:
        """The same, followed by a call of a method on what it returns."""
        return replace(self, method=(method, arguments))


@cache
def defaults_of(function: Callable[..., Any]) -> Mapping[str, Any]:
    """Every parameter is there, even one with no default."""
    return {name: parameter.default for name, parameter in signature(function).parameters.items()}


def call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Call:
    """Keywords that are merely unset are left out. Others stay even at their default, which may change."""
    defaults = defaults_of(function)

    def is_unset(name: str, value: Any) -> bool:
        return value in (None, "", (), {}) or (value is False and defaults.get(name) is False)

    return Call(
        function, arguments, {name: value for name, value in keywords.items() if not is_unset(name, value)}
    )


def options_call(options: ReadOptions) -> Call:
    return call(ReadOptions, **dataclasses.asdict(options))


def reading(reader: Callable[..., Any], file: FileRecord) -> Call:
    options = [] if file.options == ReadOptions() else [options_call(file.options)]
    return call(reader, list(file.checksums) if file.parts else file.name, *options).then("require")


@dataclass(frozen=True)
class Script:
    steps: Mapping[str, Call]  # each variable, and the call that makes it
    printed: str

    def text(self) -> str:
        """
        >>> print(Script({"plan": call(icc_core.plan_study, icc=0.8, lower=0.6, width=None)}, "plan").text())
        from icc_core import plan_study
        <BLANKLINE>
        plan = plan_study(icc=0.8, lower=0.6)
        print(plan)
        """
        imports: dict[str, set[str]] = defaultdict(set)
        lines = []
        for name, step in self.steps.items():
            line = f"{name} = {_source(step, imports)}"
            lines.append(
                line if len(line) <= _LONGEST_LINE else f"{name} = {_source(step, imports, tall=True)}"
            )
        head = [f"from {module} import {', '.join(sorted(names))}" for module, names in imports.items()]
        return "\n".join([*head, "", *lines, f"print({self.printed})"])


def _source(value: Any, imports: dict[str, set[str]], tall: bool = False) -> str:
    if isinstance(value, Identifier):
        return value.name
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_source(item, imports)}" for key, item in value.items()) + "}"
    if not isinstance(value, Call):
        return repr(value)
    name = value.function.__qualname__
    imported = name.partition(".")[0]
    module = value.function.__module__
    imports["icc_core" if module.startswith("icc_core.") and imported in dir(icc_core) else module].add(
        imported
    )
    parts = [_source(argument, imports) for argument in value.arguments]
    parts += [f"{keyword}={_source(item, imports)}" for keyword, item in value.keywords.items()]
    inside = "".join(f"\n    {part}," for part in parts) + "\n" if tall else ", ".join(parts)
    ending = f".{value.method[0]}({', '.join(map(repr, value.method[1]))})" if value.method else ""
    return f"{name}({inside}){ending}"
