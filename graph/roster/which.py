"""Finds the students and classes that a tutor means, for any flow, and asks if that is in doubt.

Each function is given the calling node's name and state. When it has to ask, it returns nothing and
the node ends. After the answer the node starts again with the same state, and gets its result.
"""

import re
from collections.abc import Sequence
from typing import Literal, cast

from langgraph.types import Command

from adapters.messages import Chat
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.roster import pupils
from graph.roster.pupils import Pupil
from graph.roster.student_names import MAX_OFFERED, folded
from graph.state import CommonState
from graph.texts import shorten
from memory.people.roster import Class

ASKED_SECONDS = 3600
MAX_CLASSES = 18
_ALL = "*"
# The key of the line that tells a group why the answer is private.
_NAMES = "which_in_private"
_EVERY_CLASS = re.compile(
    r"(?:所有|全部|每个?|各个?)的?班级?|\b(?:all(?: of)?(?: my| the)?|every|each) class(?:es)?\b",
    re.I,
)
_NUMERAL = re.compile("[一二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九]")
_NUMBERED = re.compile(r"(?:([高初]\d|\d(?=年级))(?:年级)?)?\D?(\d+)\D?班|class(\d+[a-z]?)")


class WhichState(CommonState, total=False):
    # The class in whose group the request was made, once its flow has moved to a private chat.
    said_in: str
    # The tutor's answers so far: a student's key by the name that was typed, and classes under "".
    which_chosen: dict[str, str]
    # What is being asked about, and the state to start again with.
    which_asked: str
    which_then: dict[str, object]


def taught(turn: Turn, state: CommonState) -> list[Class]:
    """`Turn.taught`, but only the one class if the request was made in its group."""
    said_in = cast(WhichState, state).get("said_in")
    return [group for group in turn.taught if said_in in (None, group.id)]


def moved_to_private(turn: Turn, state: CommonState, node: str, why: str = _NAMES) -> bool:
    """In a group, start `node` again in the sender's private chat, and tell the group only that."""
    if turn.chat.private:
        return False
    _go_private(turn, _again(turn, state, node), why)
    return True


async def students(
    turn: Turn, state: CommonState, node: str, names: Sequence[str], among: Sequence[Class] = ()
) -> list[Pupil]:
    """One student for each name or number, or else nobody: it has asked, or has said why not.

    The question names students, so it is put in private, and the node starts again there.
    """
    groups, found = among or taught(turn, state), {}
    known = await turn.services.database.read(pupils.of_classes, groups, turn.services.tutors)
    for name in names:
        if not (pupil := one_of(turn, state, node, name, known)):
            return []
        found[pupil.student.key] = pupil
    return list(found.values())


def one_of(
    turn: Turn,
    state: CommonState,
    node: str,
    name: str,
    known: Sequence[Pupil],
    kind: Literal["student", "member", "listed"] = "student",
) -> Pupil | None:
    """As `students`, for one name among any people. `kind` chooses the wording."""
    texts, about = turn.texts, f"{kind} {name}"
    chosen = cast(WhichState, state).get("which_chosen", {})
    maybe, sure = pupils.meant(known, chosen.get(about, name))
    if sure:
        return maybe[0]
    if not maybe:
        turn.say(texts(f"{kind}_unknown", name=shorten(name, 40)))
        return None
    options = [(each.student.key, shorten(each.label, 60)) for each in maybe[:MAX_OFFERED]]
    question = texts(f"{kind}_which", name=shorten(name, 40))
    asking = _asking(turn, _again(turn, state, node), about, question, options)
    if turn.chat.private:
        turn.later.insert(0, asking)
    else:
        _go_private(turn, asking)
    return None


def classes(
    turn: Turn, state: CommonState, node: str, words: str = "", *, several: bool = False
) -> list[Class]:
    """The class that is meant, or with `several` the classes. If none, it has asked or said why.

    `words` are whatever names them, such as "3班和5班" or "all classes". With none, it is the
    group's own class, or the tutor's only one.
    """
    groups, texts = taught(turn, state), turn.texts
    if not groups:
        turn.say(texts("roster_tutors_only"))
        return []
    if answer := cast(WhichState, state).get("which_chosen", {}).get(""):
        if not (found := [group for group in groups if answer in (_ALL, group.id)]):
            turn.say(texts("roster_tutors_only"))
        return found
    if words.strip():
        # Another class can be named in a group too.
        teaches, mine = turn.services.teaches, turn.student.classes
        groups = [group for group in mine if teaches(turn.student, group.id)]
    found = named_classes(groups, words) if words.strip() else groups * (len(groups) == 1)
    if len(found) == 1 or (found and several):
        return found
    if words.strip() and not found:
        groups = taught(turn, state)
    options = [(each.id, shorten(each.title or each.id, 40)) for each in groups[:MAX_CLASSES]]
    if several and len(groups) > 1:
        options.insert(0, (_ALL, texts.plain("which_all_classes", count=len(groups))))
    again = WhichState(**cast(WhichState, state)) | {"flow": node}
    turn.later.insert(0, _asking(turn, again, "", texts("roster_which_class"), options))
    return []


def named_classes(groups: Sequence[Class], words: str) -> list[Class]:
    """The classes that these words name, or none if any that they name is unknown or in doubt."""
    if _EVERY_CLASS.search(words) or folded(words) in ("all", "全部", "所有"):
        return list(groups)
    found = _titled(groups, words)
    if len(found) == 1:
        return found
    parts = filter(str.strip, re.split(r"[,，、;；&+和与及]|\band\b", words))
    each = [_titled(groups, part) for part in parts]
    if any(len(one) != 1 for one in each):
        return []
    return [group for group in groups if [group] in each]


def _titled(groups: Sequence[Class], words: str) -> list[Class]:
    wanted = _in_digits(words)
    titles = [(group, _in_digits(group.title)) for group in groups]
    if same := [group for group, title in titles if wanted == title or words.strip() == group.id]:
        return same
    if not (asked := _NUMBERED.fullmatch(f"{wanted}班" if wanted.isdecimal() else wanted)):
        whole = re.compile(rf"(?<!\d){re.escape(wanted)}(?!\d)")
        return [group for group, title in titles if wanted and whole.search(title)]
    return [
        group
        for group, title in titles
        for its in _NUMBERED.finditer(title)
        if (its[2] or its[3]) == (asked[2] or asked[3]) and asked[1] in (None, its[1])
    ]


def _in_digits(title: str) -> str:
    """The same for 高三（2）班 and 高三二班, so that they can be compared."""

    def digits(numeral: re.Match[str]) -> str:
        tens, ten, ones = numeral[0].rpartition("十")
        value = [" 一二三四五六七八九".index(each or " ") for each in (tens, ones)]
        return str((value[0] or bool(ten)) * 10 + value[1])

    title = re.sub(r"(?<=[高初])[一二三]", digits, re.sub(r"[()]", "", folded(title)))
    return _NUMERAL.sub(digits, title)


def _again(turn: Turn, state: CommonState, node: str) -> WhichState:
    again = WhichState(**cast(WhichState, state)) | {"flow": node}
    return again if turn.chat.private else again | {"said_in": turn.chat.key}


def _go_private(turn: Turn, start: CommonState, why: str = _NAMES) -> None:
    if turn.event.sender.anonymous:
        turn.say(turn.texts("which_anonymous"))
        return
    turn.log.unlogged = True
    turn.say(turn.texts(why))
    turn.staged.handed_over.append((turn.student, Chat.private_with(turn.student.id), start))


def _asking(
    turn: Turn, again: WhichState, about: str, question: str, options: list[tuple[str, str]]
) -> WhichState:
    prompt = new_prompt(turn, question, [*options, turn.texts.option("cancel")], "", ASKED_SECONDS)
    return WhichState(flow="ask_which", prompt=prompt, which_asked=about, which_then=dict(again))


async def ask_which(state: WhichState, runtime: Run) -> Command[Literal["await_which_meant"]]:
    return Command(goto="await_which_meant")


async def take_which(state: WhichState, runtime: Run) -> None:
    turn, value = runtime.context, state["answer"]["value"]
    if value == "cancel":
        turn.say(turn.texts("not_confirmed"))
        return
    again = cast(WhichState, state["which_then"])
    chosen = {**again.get("which_chosen", {}), state["which_asked"]: value}
    turn.later.insert(0, again | WhichState(which_chosen=chosen))


FLOW = Flow(
    nodes={"ask_which": ask_which, "take_which_meant": take_which},
    pauses={"await_which_meant": "take_which_meant"},
    state=WhichState,
)
