"""HTML and SVG are built as trees, so that no name or source text can become markup."""

from typing import Any
from xml.etree.ElementTree import Element, tostring


def printable(text: str) -> str:
    """XML has no way to write control characters and lone surrogates."""
    return "".join(c if c.isprintable() or c == "\n" else "\N{REPLACEMENT CHARACTER}" for c in text)


def tag(name: str, /, *children: Element | str, **attributes: Any) -> Element:
    """
    >>> to_html(tag("p", "a<b", tag("br"), "&", class_='"'))
    '<p class="&quot;">a&lt;b<br>&amp;</p>'
    """
    named = {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    element = Element(name, named)
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + printable(child)
        else:
            element.text = (element.text or "") + printable(child)
    return element


def to_html(element: Element) -> str:
    return tostring(element, "unicode", method="html")
