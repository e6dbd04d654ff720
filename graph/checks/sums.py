"""Tells a false sum that a tutor asserts from a quotation or a counter-example."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from graph.maths.assertions import ASSERTS, DENIED, Equality, equalities
from graph.maths.notation import plain

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# The conditional mood, in which a counter-example is told.
_UNREAL = re.compile(r"\bwould\b|\w'd\b|会|岂|那样|的话|照|要是|假如|[就变]成", re.I)


@dataclass(slots=True)
class FalseSums:
    # The reply gives these as true.
    asserted: list[str] = field(default_factory=list)
    # It seems to give these as false, but only a reader could be sure.
    supposed: list[str] = field(default_factory=list)


def false_sums(reply: str, students_words: Sequence[str] = ()) -> FalseSums:
    """A student's own sum is in neither list if the reply disputes it in the same sentence."""
    found, sums = equalities(reply) if ASSERTS.search(reply) else [], FalseSums()
    false = {(each.formula, each.sentence): each for each in found if each.holds is False}
    if not false:
        return sums
    theirs, disputes = "|".join(map(_digits, students_words)), DENIED.search(plain(reply))
    put_right = {_start(each) for each in found if each.holds and not _is_in(each, false)}
    for each in false.values():
        quoted = _digits(each.formula) in theirs
        if quoted and each.denied:
            continue
        marked = each.denied or _UNREAL.search(each.sentence) or _start(each) in put_right
        kept = sums.supposed if marked or (quoted and disputes) else sums.asserted
        if each.formula not in kept:
            kept.append(each.formula)
    return sums


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(plain(text))


def _digits(text: str) -> str:
    """A text's numbers in order, which stay the same however a sum is typed or typeset."""
    spelt = re.sub(r"\(0\+(?=\d)", "(", plain(text))
    return f" {' '.join(_NUMBER.findall(spelt))} "


def _start(equality: Equality) -> str:
    return re.split("[=≈]", equality.formula)[0].replace(" ", "")


def _is_in(equality: Equality, false: dict[tuple[str, str], Equality]) -> bool:
    """One link of a chain may hold while another does not."""
    return (equality.formula, equality.sentence) in false
