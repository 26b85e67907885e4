"""The playground's standard streams: what its file prints goes to the page."""

from __future__ import annotations

import io
import sys
from typing import NoReturn

from .render import Reply

MAX_CHARACTERS = 20_000
# A line goes out at once, since the code may never return. An endless stream must not swamp the
# page, so later lines wait for the end.
PROMPT_LINES = 100


class NoInput(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise ValueError(
            "nothing can be typed to a running file. Write a keyword argument, such as "
            "`def texture(p, scale=4.0)`, and it becomes a control."
        )

    readline = read


class Output(io.TextIOBase):
    """Each reply holds the whole text so far."""

    def __init__(self) -> None:
        self.text = ""
        self._reply: Reply | None = None
        self._last: Reply | None = None  # also while it is muted
        self._sent = 0

    def listen(self, reply: Reply, text: str) -> None:
        """Takes over the standard streams, and goes on from this text."""
        sys.stdin, sys.stdout, sys.stderr = NoInput(), self, self
        self._reply = self._last = reply
        self.text, self._sent = text, 0
        self._send()

    def again(self, text: str) -> None:
        """Goes back to this text."""
        if self._last:
            self.listen(self._last, text)

    def mute(self) -> None:
        """Drops what follows: a render may call a texture thousands of times."""
        self._send()
        self._reply = None

    def write(self, text: str) -> int:
        if self._reply:
            self.text += text[: MAX_CHARACTERS + 1]
            if len(self.text) > MAX_CHARACTERS:
                cut = f"\n… Output stops at {MAX_CHARACTERS:,} characters."
                self.text = self.text[:MAX_CHARACTERS] + cut
                self.mute()
            elif "\n" in text and self._sent < PROMPT_LINES:
                self._send()
        return len(text)

    def _send(self) -> None:
        if self._reply:
            self._sent += 1
            self._reply("print", text=self.text)
