"""Ids for prompts, plans and reminders."""

import secrets

ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def new_id() -> str:
    """Short enough for any button, and without the letters that look like digits."""
    number = secrets.randbelow(31**12)
    return "".join(ID_LETTERS[number // 31**place % 31] for place in range(12))
