"""The chat commands as plain data, for code that may not import the features that declare them."""

import re
from collections.abc import Callable, Mapping, Sequence

from adapters.messages import MenuItem


class CommandTable:
    def __init__(
        self, menu: Callable[[], Sequence[MenuItem]], aliases: Mapping[str, Sequence[str]]
    ) -> None:
        # A function, so that importing the commands reads no wording.
        self.menu = menu
        self._names = {alias: name for name in aliases for alias in (name, *aliases[name])}
        # Chinese is written without spaces, so its commands need none after them.
        chinese = sorted((n for n in self._names if not n.isascii()), key=len, reverse=True)
        self._pattern = re.compile(
            rf"[/／]({'|'.join(chinese)}|[a-z_]+(?![a-z_0-9/])|[\u3400-\u9fff]+)[\s:：]*", re.I
        )

    def split(self, text: str) -> tuple[str, str]:
        """The command's English name, and the rest of the text.

        An unknown command keeps the name that was typed. With no command, the name is "".
        """
        text = text.strip()
        found = self._pattern.match(text)
        if not found:
            return "", text
        typed = found[1].lower()
        return self._names.get(typed, typed), text[found.end() :]
