"""/profile: a student sees what is remembered of them, and adds, corrects or removes an item."""

import re
from typing import Any, Literal

from langgraph.types import Command

from graph.context.turn import Run, Turn
from graph.context.visibility import visible_scope
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.learner import fact_rules, remember
from graph.retrieval import recall
from graph.state import TYPED, CommonState
from graph.texts import Markdown, shorten
from memory.learner import facts
from memory.learner.facts import Fact

MAX_BUTTONS = 9
WORDING_SECONDS = 600

_VERBS = {
    "remove": "remove|delete|forget|删除|删掉|移除",
    "correct": "correct|change|edit|更正|修改",
    "add": "add|添加|增加",
}
_KINDS = {
    "grade": "grade|年级",
    "goal": "goals?|目标",
    "exam": "exams?|考试",
    "weak": "weak(?: points?|ness)?|薄弱点|弱项",
    "preference": "preferences?|偏好",
}


class ProfileState(CommonState, total=False):
    # The change under way: its "verb", the fact's "kind", and the id of the "old" fact.
    personal: dict[str, str]


async def profile(
    state: ProfileState, runtime: Run
) -> Command[Literal["await_profile", "await_profile_item", "await_profile_words", "__end__"]]:
    turn = runtime.context
    known, text = await _known(turn), state["text"].strip()
    # Without the command it is a sentence such as "what do you remember about me?".
    if not text or not turn.services.commands.split(getattr(turn.event, "text", ""))[0]:
        return _show(turn, known)
    verb, rest = _leading(_VERBS, text)
    if verb in ("remove", "correct"):
        numbered = re.fullmatch(r"第?\s*(\d{1,4})[条项]?[\s:：.]*(.*)", rest, re.S)
        if not numbered:
            return _which(turn, verb, known)
        if not 0 < int(numbered[1]) <= len(known):
            turn.say(turn.texts("profile_no_such_item", count=len(known)))
        elif verb == "remove" and numbered[2]:
            turn.say(turn.texts("profile_usage"))
        else:
            return _change(turn, verb, known[int(numbered[1]) - 1], numbered[2])
    elif (named := _leading(_KINDS, rest))[0]:
        return _set(turn, *named)
    elif stated := fact_rules.read(rest):
        for kind, words in stated:
            _set(turn, kind, words)
    elif verb and not rest:
        return _which(turn, verb, known)
    else:
        turn.say(turn.texts("profile_usage"))
    return Command(goto="__end__")


async def take_profile(
    state: ProfileState, runtime: Run
) -> Command[Literal["await_profile", "await_profile_item", "__end__"]]:
    turn = runtime.context
    return _which(turn, state["answer"]["value"].removeprefix("profile_"), await _known(turn))


async def take_profile_item(
    state: ProfileState, runtime: Run
) -> Command[Literal["await_profile_words", "__end__"]]:
    turn, verb, chosen = runtime.context, state["personal"]["verb"], state["answer"]["value"]
    if chosen in facts.KINDS:
        return _set(turn, chosen, "")
    for fact in await _known(turn):
        if fact.id == chosen:
            return _change(turn, verb, fact, "")
    turn.say(turn.texts("profile_unchanged" if chosen == "cancel" else "profile_item_gone"))
    return Command(goto="__end__")


async def take_profile_words(
    state: ProfileState, runtime: Run
) -> Command[Literal["await_profile_words", "__end__"]]:
    turn, answer, wanted = runtime.context, state["answer"], state["personal"]
    if answer["value"] == TYPED:
        return _set(turn, wanted["kind"], answer["text"], wanted["old"])
    turn.say(turn.texts("profile_unchanged"))
    return Command(goto="__end__")


async def edit_profile(
    state: ProfileState, runtime: Run
) -> Command[Literal["await_profile_words", "__end__"]]:
    """Add or remove a fact that the model's call has already identified."""
    turn, wanted = runtime.context, state["personal"]
    if not wanted["old"]:
        return _set(turn, wanted["kind"], state["text"])
    for fact in await _known(turn):
        if fact.id == wanted["old"]:
            return _change(turn, "remove", fact, "")
    turn.say(turn.texts("profile_item_gone"))
    return Command(goto="__end__")


async def _known(turn: Turn) -> list[Fact]:
    read = turn.services.database.read
    return facts.current(await read(facts.visible, turn.student.id, visible_scope(turn.chat)))


def _leading(names: dict[str, str], text: str) -> tuple[str, str]:
    for name, pattern in names.items():
        if found := re.match(rf"(?:{pattern})(?![a-z])[\s:：是]*", text, re.I):
            return name, text[found.end() :]
    return "", text


def _show(turn: Turn, known: list[Fact]) -> Command[Any]:
    texts = turn.texts
    lines = [
        texts(
            "profile_item",
            number=number,
            kind=_kind(turn, fact.kind),
            text=fact.text,
            day=recall.day(turn, fact.said_at),
        )
        for number, fact in enumerate(known, 1)
    ]
    parts = [texts("profile_title"), "\n".join(lines)] if known else [texts("profile_empty")]
    if not turn.chat.private:
        parts.append(texts("profile_this_group"))
    verbs = ("add", "correct", "remove") if known else ("add",)
    prompt = new_prompt(
        turn, "\n\n".join(parts), [turn.texts.option(f"profile_{verb}") for verb in verbs]
    )
    prompt["optional"] = True
    return Command(goto="await_profile", update=ProfileState(prompt=prompt))


def _which(turn: Turn, verb: str, known: list[Fact]) -> Command[Any]:
    text: str = turn.texts(f"profile_{verb}_which")
    if verb == "add":
        options = [(kind, turn.texts.plain(f"profile_kind_{kind}")) for kind in facts.KINDS]
    elif not known:
        return _show(turn, known)
    else:
        options = [(fact.id, shorten(fact.text, 30)) for fact in known[:MAX_BUTTONS]]
        if len(known) > MAX_BUTTONS:
            text += f"\n\n{turn.texts('profile_usage')}"
    prompt = new_prompt(turn, text, [*options, turn.texts.option("cancel")])
    return Command(
        goto="await_profile_item", update=ProfileState(prompt=prompt, personal={"verb": verb})
    )


def _change(turn: Turn, verb: str, fact: Fact, words: str) -> Command[Any]:
    if verb == "correct":
        return _set(turn, fact.kind, words, fact.id)
    turn.write(facts.remove, turn.student.id, visible_scope(turn.chat), fact.id, turn.now)
    turn.say(turn.texts("profile_removed", text=fact.text))
    return Command(goto="__end__")


def _set(turn: Turn, kind: str, words: str, old: str = "") -> Command[Any]:
    words, texts = " ".join(words.split()), turn.texts
    if not 0 < len(words) <= facts.MAX_TEXT:
        key = "profile_too_long" if words else "profile_words"
        text = texts(key, kind=_kind(turn, kind), length=len(words), limit=facts.MAX_TEXT)
        prompt = new_prompt(turn, text, [turn.texts.option("cancel")], "phrase", WORDING_SECONDS)
        update = ProfileState(prompt=prompt, personal={"kind": kind, "old": old})
        return Command(goto="await_profile_words", update=update)
    if old:
        turn.write(facts.remove, turn.student.id, visible_scope(turn.chat), old, turn.now)
    turn.write(facts.learn, remember.stated_fact(turn, kind, words))
    turn.say(texts("profile_saved", kind=_kind(turn, kind), text=words))
    return Command(goto="__end__")


def _kind(turn: Turn, kind: str) -> Markdown:
    return turn.texts(f"profile_kind_{kind}")


FLOW = Flow(
    nodes={
        "profile": profile,
        "edit_profile": edit_profile,
        "take_profile": take_profile,
        "take_profile_item": take_profile_item,
        "take_profile_words": take_profile_words,
    },
    pauses={
        "await_profile": "take_profile",
        "await_profile_item": "take_profile_item",
        "await_profile_words": "take_profile_words",
    },
    state=ProfileState,
    secret=True,
)
