"""Failures whose message is one sentence, fit to show to a tutor or an operator."""


class BadFile(Exception):
    """A file that cannot be taken in."""


class NoVectors(Exception):
    """Search by meaning is out of service. The message names the setting to check."""

    def __init__(self, problem: str, setting: str) -> None:
        super().__init__(f"{problem}, so search goes by keywords for now: check {setting}.")
