"""HTML elements as strings, escaped unless they are `Markup` already.

htmltools builds the same pages through a tree that it checks at every level, which takes several
times as long as the analysis of a small study.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from markupsafe import Markup, escape

Attributes = Mapping[str, Any]
Content = str | int | Iterable["Content"] | None

_VOID = frozenset({"br", "hr", "img", "input", "link", "meta"})
# A report has a thousand elements, and most of their time would go in markupsafe's own checks.
_has_special = re.compile("[&<>'\"]").search
_as_markup: Callable[[str], Markup] = partial(str.__new__, Markup)


def element(name: str, /, *parts: Content | Attributes, **named: Any) -> Markup:
    """Mappings and keywords are attributes, and all else is content. None and False are left out.

    >>> element("p", "a < b", [element("br"), None], {"data-note": '"'}, class_="quiet", hidden=True)
    Markup('<p data-note="&#34;" class="quiet" hidden>a &lt; b<br></p>')
    """
    attributes: dict[str, Any] = {}
    children = []
    for part in parts:
        if isinstance(part, dict):
            attributes |= part
        else:
            children.append(joined(part))
    for key, value in named.items():
        attributes[key.rstrip("_").replace("_", "-")] = value
    opening = name
    for key, value in attributes.items():
        if value is not None and value is not False:
            opening += f" {key}" if value is True else f' {key}="{_escaped(value)}"'
    return _as_markup(f"<{opening}>" if name in _VOID else f"<{opening}>{''.join(children)}</{name}>")


def each_in(name: str, contents: Iterable[Content], classes: Iterable[str]) -> Markup:
    """An element for each content, with a class or none. Cells are most of a report, and this is quicker.

    >>> each_in("td", ["a < b", 2], ["", "number"])
    Markup('<td>a &lt; b</td><td class="number">2</td>')
    """
    openings = (f'{name} class="{_escaped(kind)}"' if kind else name for kind in classes)
    pairs = zip(contents, openings, strict=False)
    return _as_markup("".join(f"<{opening}>{joined(content)}</{name}>" for content, opening in pairs))


def joined(content: Content) -> str:
    """The HTML of some content."""
    if isinstance(content, str):
        return _escaped(content)
    if content is None:
        return ""
    return "".join(map(joined, content)) if isinstance(content, Iterable) else _escaped(content)


def _escaped(value: object) -> str:
    if isinstance(value, Markup) or (isinstance(value, str) and not _has_special(value)):
        return str(value)
    return str(escape(value))


class _Tags:
    def __getattr__(self, name: str) -> Callable[..., Markup]:
        return vars(self).setdefault(name, partial(element, name))


tags = _Tags()
