"""HTML elements as strings, escaped unless they are `Markup` already.

htmltools builds the same pages through a tree that it checks at every level, which takes several
times as long as the analysis of a small study.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from markupsafe import Markup, escape

Attributes = Mapping[str, Any]
Content = str | int | Iterable["Content"] | None

_VOID = frozenset({"br", "hr", "img", "input", "link", "meta"})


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
            children.append(part)
    attributes |= {key.rstrip("_").replace("_", "-"): value for key, value in named.items()}
    opening = "".join(
        f" {key}" if value is True else f' {key}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{name}{opening}>" if name in _VOID else f"<{name}{opening}>{joined(children)}</{name}>")


def joined(content: Content) -> str:
    """The HTML of some content."""
    if content is None:
        return ""
    if isinstance(content, str) or not isinstance(content, Iterable):
        return str(escape(content))
    return "".join(map(joined, content))


class _Tags:
    def __getattr__(self, name: str) -> Callable[..., Markup]:
        return partial(element, name)


tags = _Tags()
