"""The labels that Office draws before list items, which are not in the text."""

import re
from typing import Any

from knowledge.readers.equations import value

_DIGITS = "〇一二三四五六七八九"
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


def spell(number: int, form: str) -> str:
    """`form` is one of Word's number formats."""
    if form == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if form.endswith(("Letter", "Roman")):
        text = chr(97 + (number - 1) % 26) * ((number + 25) // 26)
        if form.endswith("Roman"):
            text = ""
            for worth, letters in _ROMAN:
                times, number = divmod(number, worth)
                text += letters * times
        return text.upper() if form.startswith("upper") else text
    if form.startswith(("chinese", "japanese", "taiwanese", "ideographDigital")) and number < 100:
        tens, ones = divmod(number, 10)
        return _DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _DIGITS[ones] * (ones > 0)
    if form == "ideographTraditional" and number <= 10:
        return "甲乙丙丁戊己庚辛壬癸"[number - 1]
    if form.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(0x245F + number)
    return f"{number:02}" if form == "decimalZero" else str(number)


class Lists:
    """Counts a Word document's list items as they are met."""

    def __init__(self, definitions: Any) -> None:
        found = [] if definitions is None else list(definitions.iterfind("{*}abstractNum"))
        self._shapes = {value(one, "", "abstractNumId"): one for one in found}
        named = {value(one, "styleLink"): one for one in found}
        for key, one in self._shapes.items():
            if link := value(one, "numStyleLink"):
                self._shapes[key] = named.get(link, one)
        lists = () if definitions is None else definitions.iterfind("{*}num")
        self._lists = {value(one, "", "numId"): one for one in lists}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def label(self, list_id: str, depth: int) -> str:
        this = self._lists.get(list_id)
        shape = value(this, "abstractNumId")
        if this is None or shape not in self._shapes:
            return ""
        levels = {
            int(value(level, "", "ilvl") or 0): level
            for level in (*self._shapes[shape].iter("{*}lvl"), *this.iter("{*}lvl"))
        }
        # Lists of one shape go on counting together, unless one says where it starts.
        counts = self._counts.setdefault(shape, {})
        for override in this.iterfind("{*}lvlOverride"):
            start = value(override, "startOverride")
            here = value(override, "", "ilvl") == str(depth)
            if start and here and (list_id, depth) not in self._begun:
                counts[depth] = int(start) - 1
        self._begun.add((list_id, depth))

        def first(at: int) -> int:
            return int(value(levels.get(at), "start") or 1)

        counts[depth] = counts.get(depth, first(depth) - 1) + 1
        for deeper in [at for at in counts if at > depth]:
            del counts[deeper]
        if value(levels.get(depth), "numFmt") == "bullet":
            return "  " * depth + "- "
        legal = depth in levels and levels[depth].find("{*}isLgl") is not None

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            form = "" if legal else value(levels.get(at), "numFmt") or ""
            return spell(counts.get(at, first(at)), form)

        label = re.sub(r"%(\d)", number, value(levels.get(depth), "lvlText") or "")
        return label if not label or label.endswith(("、", " ")) else label + " "
