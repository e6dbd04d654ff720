"""Compares what a step stored and sent with what its case expects."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any, TypeVar

from bot.evals.conversation.cases import Expect, Step, Stored
from bot.evals.conversation.snapshot import Record, Snapshot
from bot.evals.conversation.stage import Sent
from locales import LANGUAGES, catalogue

# The share of a day's minutes that a plan must fill. A day is cut into whole study sessions, so a
# few minutes may go unused.
FULL_DAY = 0.9
# A subject is studied up to its exam if its last task is at most this many days before.
RUN_UP_DAYS = 7
# A locale line needs this many fixed letters to be recognised as Homeroom's. One with fewer, such
# as "{text}", could match a line that the model wrote.
_LEAST_FIXED = 4

Wanted = TypeVar("Wanted")
Found = TypeVar("Found")


class Judge:
    """Gathers one case's faults.

    A wrong state is something expected that did not happen. An unwanted change is something that
    nobody asked for: an extra record, or the loss of one that should have stayed.
    """

    def __init__(self) -> None:
        self.wrong: list[str] = []
        self.unwanted: list[str] = []
        # The latest expectation of each kind, which a later turn may still come to meet.
        self._standing: dict[str, list[Record]] = {}

    def stored(self, turn: str, step: Step, who: str, before: Snapshot, after: Snapshot) -> None:
        expected = _records(step.expect, who)
        for kind in (kind for kind in after if kind != "profile"):
            old, new = before[kind], after[kind]
            if kind in expected:
                self._compare(f"{turn}, {kind}", expected[kind], old, new)
            elif not step.next_morning and not _same(old, new) and not self._is_late(kind, new):
                self.unwanted.append(f"{turn}, {kind}: {_json(old)} became {_json(new)}")
        self._standing |= expected
        self._profile(turn, step.expect, who, before["profile"], after["profile"])

    def sent(self, turn: str, step: Step, who: str, sent: list[Sent], model_replied: bool) -> None:
        expect = step.expect
        self.wrong += [f"{turn}: {fault}" for fault in _sent_faults(step, who, sent, model_replied)]
        # Cards and answers may carry pictures, but a document should come only on request.
        names = [file.name for each in sent for file in each.part.files if file.kind == "file"]
        if names and not expect.files:
            self.unwanted.append(f"{turn}: sent {', '.join(names)}")

    def _compare(
        self, where: str, wanted: list[Record], old: list[Record], new: list[Record]
    ) -> None:
        unmet, spare = _pair(wanted, new, _fits)
        if unmet or any(record in old for record in spare):
            self.wrong.append(f"{where}: expected {_json(wanted)}, found {_json(new)}")
        unmet_before = _pair(wanted, old, _fits)[0]
        lost = [each for each in unmet if unmet.count(each) > unmet_before.count(each)]
        # A requested record that came out wrong counts as a wrong state, not also as unwanted.
        made = [record for record in spare if record not in old]
        extra = _pair(made, unmet, lambda one, other: one.get("who") == other.get("who"))[0]
        if lost:
            self.unwanted.append(f"{where}: {_json(lost)} should have stayed, found {_json(new)}")
        elif extra:
            self.unwanted.append(f"{where}: nobody asked for {_json(extra)}")

    def _is_late(self, kind: str, new: list[Record]) -> bool:
        """Whether `new` is what an earlier turn failed to store, a fault already counted."""
        standing = self._standing.get(kind)
        return bool(self.wrong and standing is not None) and not any(
            _pair(standing or [], new, _fits)
        )

    def _profile(
        self, turn: str, expect: Expect, who: str, old: list[Record], new: list[Record]
    ) -> None:
        """Check the profile. A new fact is never unwanted, as Homeroom notes facts by itself."""
        own = "\n".join(fact["text"] for fact in new if fact["who"] == who)
        faults = [f'lacks "{words}"' for words in expect.profile_has if not _holds(words, own)]
        faults += [f'holds "{words}"' for words in expect.profile_lacks if _holds(words, own)]
        self.wrong += [f"{turn}: the profile {fault}" for fault in faults]
        for fact in old:
            asked = any(_holds(words, fact["text"]) for words in expect.profile_lacks)
            if fact not in new and not (asked or expect.profile_has or expect.erased):
                self.unwanted.append(f"{turn}: the profile lost {_json(fact)}")


def _records(expect: Expect, who: str) -> Snapshot:
    given = expect.model_dump(include=set(Stored.model_fields), exclude_none=True)
    return {
        kind: [each if kind == "removed_materials" else {"who": who, **each} for each in records]
        for kind, records in given.items()
    }


def _pair(
    wanted: Sequence[Wanted], found: Sequence[Found], fits: Callable[[Wanted, Found], bool]
) -> tuple[list[Wanted], list[Found]]:
    """Pair as many items as possible, and return the unpaired ones of each side."""
    partners: dict[int, int] = {}

    def place(one: int, tried: set[int]) -> bool:
        for other, record in enumerate(found):
            if other not in tried and fits(wanted[one], record):
                tried.add(other)
                if other not in partners or place(partners[other], tried):
                    partners[other] = one
                    return True
        return False

    unmet = [each for one, each in enumerate(wanted) if not place(one, set())]
    return unmet, [each for other, each in enumerate(found) if other not in partners]


def _same(old: list[Record], new: list[Record]) -> bool:
    return sorted(map(_json, old)) == sorted(map(_json, new))


def _fits(wanted: Record, record: Record) -> bool:
    return all(
        _agrees(name, value, record.get("topics" if name.startswith("topics_") else name))
        for name, value in wanted.items()
    )


def _agrees(name: str, wanted: Any, found: Any) -> bool:
    match name:
        case "text" | "aim" | "value" | "key":
            return _holds(wanted, found)
        case "subjects":
            return not any(_pair(wanted, found, _holds))
        case "exams":
            return not _pair(list(wanted.items()), list(found.items()), _runs_up_to)[0]
        case "minutes":
            return _fills(wanted, found)
        case "days_off" | "mocks":
            return set(wanted) <= set(found)
        case "first_round_by":
            return bool(found < wanted)
        case "topics_have" | "topics_lack":
            return all(_holds(words, found) == (name == "topics_have") for words in wanted)
        case "repeat" | "past_papers" | "students" | "files":
            return set(wanted) == set(found)
    return bool(wanted == found)


def _fills(wanted: list[int], found: list[int]) -> bool:
    """Of a week with no day off, one of the shortest days may have become the rest day."""
    days = list(zip(wanted, found, strict=True))
    if (min(wanted), 0) in days:
        days.remove((min(wanted), 0))
    return all(FULL_DAY * most <= n <= most for most, n in days)


def _runs_up_to(exam: tuple[str, str], last: tuple[str, str]) -> bool:
    gap = date.fromisoformat(exam[1]) - date.fromisoformat(last[1])
    return _holds(exam[0], last[0]) and 0 < gap.days <= RUN_UP_DAYS


def _holds(words: str, text: str) -> bool:
    return any(word.strip().casefold() in text.casefold() for word in words.split("|"))


def _sent_faults(step: Step, who: str, sent: list[Sent], model_replied: bool) -> Iterator[str]:
    expect, seen = step.expect, [each for each in sent if each.place in ("group", who)]
    text = "\n".join(each.part.text for each in seen)
    if step.say and not seen:
        yield "no reply came"
    elif any(
        catalogue(name)[key] in text for name in LANGUAGES for key in ("failed", "model_down")
    ):
        yield "Homeroom or its model failed"
    elif expect.reply == "model" and not (model_replied and _has_own_words(text)):
        yield "the reply was not the model's"
    elif expect.reply == "model" and any(each.confirming for each in seen):
        yield "an action was offered for confirming"
    for what, wanted, among in (
        ("file", expect.files, "\n".join(file.name for each in seen for file in each.part.files)),
        ("mention of", expect.shows, text),
    ):
        yield from (f'no {what} "{words}" came' for words in wanted if not _holds(words, among))
    # Marking stores nothing, so its message is the only evidence of it.
    if expect.marked and not any(catalogue(name)["mark_by_ai"] in text for name in LANGUAGES):
        yield "no marking came"
    if expect.in_private and all(each.place != who for each in sent):
        yield "nothing came in private"
    public = [each.part for each in sent if each.place == "group"]
    shown = "\n".join(" ".join([part.text, *(file.name for file in part.files)]) for part in public)
    yield from (f'the group did not see "{w}"' for w in expect.in_group if not _holds(w, shown))
    for secret in expect.not_in_group:
        # The lookahead keeps "Student A" from matching "each student are".
        if any(re.search(rf"{re.escape(w)}(?![a-z])", shown, re.I) for w in secret.split("|")):
            yield f'the group saw "{secret}"'


def _has_own_words(text: str) -> bool:
    """Whether any line is more than one of Homeroom's fixed sentences."""
    lines = filter(None, map(str.strip, text.splitlines()))
    return any(not _fixed_lines().fullmatch(line) for line in lines)


@cache
def _fixed_lines() -> re.Pattern[str]:
    entries = (entry for language in LANGUAGES for entry in catalogue(language).items())
    # The console's wording never reaches a chat.
    wordings = (text for key, text in entries if not key.startswith("console_"))
    lines = (re.split(r"\{\w+\}", line.strip()) for text in wordings for line in text.splitlines())
    telling = (parts for parts in lines if len(re.findall(r"\w", "".join(parts))) >= _LEAST_FIXED)
    return re.compile("|".join(".{0,80}".join(map(re.escape, parts)) for parts in telling))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
