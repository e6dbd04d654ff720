"""Failures whose message is one sentence, fit to show to a tutor or an operator."""

from typing import NamedTuple


class Reason(NamedTuple):
    """What is wrong with a file or a part of it, in both languages."""

    english: str
    chinese: str

    def told(self, language: str) -> str:
        return self.chinese if language == "zh" else self.english

    def then(self, english: str, chinese: str) -> "Reason":
        """With more words at its end."""
        return Reason(self.english + english, self.chinese + chinese)


class BadFile(Exception):
    """A file that cannot be taken in. A cause that only the operator sees needs no Chinese."""

    def __init__(self, english: str, chinese: str = "") -> None:
        super().__init__(english)
        self.reason = Reason(english, chinese or english)


class NoVectors(Exception):
    """Search by meaning is out of service. The message names the setting to check."""

    def __init__(self, problem: str, setting: str) -> None:
        super().__init__(f"{problem}, so search goes by keywords for now: check {setting}.")
