"""Identifiers and comments that every language accepts, from any text."""

import re
import unicodedata
from collections.abc import Iterable

LONGEST = 48


def identifier(text: str) -> str:
    """ASCII letters, digits and single underscores. After a prefix it is no reserved word."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    spelled = "".join(f"u{ord(c):04x}" if c.isalnum() and not c.isascii() else c for c in letters)
    return "_".join(re.findall("[A-Za-z0-9]+", spelled[:LONGEST])) or "unnamed"


def commented(text: str) -> str:
    """With no character that can end a comment, or a JavaScript template."""
    return re.sub(r"[^\w =,.()+-]", "?", text, flags=re.ASCII)


class Names:
    """Hands out each name once, and none that is `reserved`."""

    def __init__(self, prefix: str, reserved: Iterable[str] = ()) -> None:
        self._prefix, self._taken = prefix, set(reserved)

    def new(self, text: str) -> str:
        name = stem = re.sub(r"^(?=\d)", "_", self._prefix + identifier(text))
        count = 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name
