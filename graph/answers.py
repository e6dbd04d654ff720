"""Who may answer a prompt, and which prompt a typed message answers."""

import re
import unicodedata
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from adapters.messages import Choices, Event, MessageReceived, Person
from graph.commands import split_command
from graph.questions.grading import unhedged
from graph.routing import by_rule, is_question, locally
from graph.state import TYPED, Answer, Prompt
from graph.texts import Texts
from graph.turn import Services
from graph.understanding import is_attempt, wants
from memory import inbox, prompts
from memory.prompts import Shown, Stored
from memory.roster import Profile
from schedules.phrases import read_date, read_minutes

# How long after a prompt a message that does not quote it can still be its free-text answer.
FRESH_SECONDS = 600
_TAG = re.compile(r"#([a-z0-9]{4})\b", re.I)
# A letter or a number is an answer, even with a question mark after it.
_GUESS = re.compile(r"[a-e]|-?\d[\d./%]*", re.I)
_TRIM = " \t\n.,!:;。，！、：；()[]（）"


@dataclass(frozen=True, slots=True)
class Reply:
    """A typed answer. `option` is None for free text."""

    stored: Stored
    option: int | None
    text: str = ""
    # Set when it fits several of a tutor's cards, so that none may be decided by it.
    ambiguous: bool = False


def is_card(prompt: Prompt) -> bool:
    """Whether it is for a class's tutors."""
    return not prompt["answerer"] and not prompt.get("each_of")


def choices(stored: Stored) -> Choices:
    prompt: Prompt = stored.prompt
    texts = Texts(prompt["language"])
    if is_card(prompt):
        hint = texts.plain("hint_tutors", tag=stored.id[:4])
    else:
        hint = texts.plain("hint_or_type" if prompt["accepts"] else "hint")
    labels = tuple(label for _, label in prompt["options"])
    return Choices(
        stored.id, labels, bool(prompt["accepts"]), hint if labels else "", texts.plain("write")
    )


def may_answer(services: Services, person: Profile, stored: Stored) -> bool:
    if several := stored.prompt.get("each_of"):
        return "*" in several or person.id in several
    if answerer := stored.prompt["answerer"]:
        return bool(person.id == answerer)
    return services.teaches(person, stored.class_id)


def claim(sql: Connection, services: Services, person: Profile, event: Event, reply: Reply) -> str:
    """Make this the prompt's one answer and return "", or return the reason why it cannot be."""
    stored, texts = reply.stored, Texts(person.language or reply.stored.prompt["language"])
    options = stored.prompt["options"]
    picked = [value for index, (value, _) in enumerate(options) if index == reply.option]
    aside = any(value in stored.prompt.get("asides", ()) for value in picked)
    if not may_answer(services, person, stored) and not (aside and person.id == stored.owner_id):
        return texts.plain("tutors_only" if is_card(stored.prompt) else "not_yours")
    if reply.ambiguous:
        return texts.plain("which_card", tag=stored.id[:4])
    if reply.option is not None and not 0 <= reply.option < len(options):
        return texts.plain("prompt_unknown")
    value, text = (TYPED, reply.text) if reply.option is None else options[reply.option]
    answer = Answer(value=value, text=text, by=person.id, by_name=event.sender.name)
    in_time = services.clock.now() < stored.expires_at
    prompt_id = stored.id
    if in_time and stored.status == "open" and stored.prompt.get("each_of"):
        origin = {**stored.origin, "sender": asdict(Person(event.sender.id, event.sender.name))}
        prompt_id = prompts.branch(
            sql, replace(stored, owner_id=person.id, origin=origin), person.id
        )
    elif in_time and stored.status == "open" and aside:
        prompt_id = prompts.branch(sql, stored, event.key)
    if in_time and prompts.close(sql, prompt_id, event.key, "answered", answer):
        return ""
    current = prompts.get(sql, prompt_id)
    if current and current.status == "superseded":
        return texts.plain("older_version")
    if current and current.status == "answered":
        return texts.plain("already_answered")
    return texts.plain("prompt_expired")


def typed_reply(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> Reply | None:
    """The prompt that a message answers or tries to answer; None if it is ordinary talk."""
    if message.answers and (stored := prompts.get(sql, message.answers)):
        return Reply(stored, None, message.text.strip()) if stored.prompt["accepts"] else None
    command = split_command(message.text)[0]
    if command == "stop" and not inbox.waiting(sql, message.conversation, "halted"):
        # With no answer being written, it ends a quiz as the plain word does.
        reply = typed_reply(sql, services, person, replace(message, text="stop"))
        return reply if reply and reply.stored.prompt["accepts"] == "reply" else None
    if command or message.attachments or message.edited:
        return None
    now = services.clock.now()
    since = now - 24 * 3600 if message.reply_to else now - FRESH_SECONDS
    chat, closed_since = message.chat, since if message.addressed else None
    tag = _TAG.search(message.text)
    if not tag and not message.reply_to:
        few = prompts.facing(sql, chat.key, chat.topic, person.id, since, closed_since)
        reply = _unaimed(few, message, services, person)
        # A try at what is not theirs to answer counts only if no other prompt has come since.
        if not reply or (
            reply.stored.status == "open" and may_answer(services, person, reply.stored)
        ):
            return reply
    shown = prompts.shown_in(sql, chat.key, closed_since)
    for copy in shown:
        if tag and copy.stored.id.startswith(tag[1].lower()):
            return _aimed(copy.stored, _TAG.sub("", message.text, 1), services, person)
        if message.reply_to and message.reply_to in copy.message_ids:
            return _aimed(copy.stored, message.text, services, person)
    here = [copy for copy in shown if copy.topic == message.chat.topic]
    if message.reply_to:
        # It quotes something else, unless that is a prompt whose id the platform never told us.
        here = [copy for copy in here if not any(copy.message_ids)]
    return _unaimed(here, message, services, person)


def _aimed(stored: Stored, text: str, services: Services, person: Profile) -> Reply | None:
    if (option := named_option(stored.prompt, text)) is not None:
        return Reply(stored, option)
    mine = stored.status == "open" and may_answer(services, person, stored)
    # A short miss goes to the flow, which asks again; anything else is a message of its own.
    near_miss = stored.prompt["accepts"] and len(text) <= 30 and text and by_rule(text) is None
    if mine and (_fits(stored.prompt, text, services.clock.now()) or near_miss):
        return Reply(stored, None, text.strip())
    return None


def _unaimed(
    shown: list[Shown], message: MessageReceived, services: Services, person: Profile
) -> Reply | None:
    text, now = message.text, services.clock.now()
    mine = [
        copy
        for copy in shown
        if copy.stored.status == "open" and may_answer(services, person, copy.stored)
    ]
    cards = {copy.stored.id for copy in mine if is_card(copy.stored.prompt)}
    for copy in mine:
        stored = copy.stored
        if stored.prompt.get("optional") and (copy is not mine[0] or now - copy.at > FRESH_SECONDS):
            continue
        if (option := named_option(stored.prompt, text)) is not None:
            return Reply(stored, option, ambiguous=stored.id in cards and len(cards) > 1)
        if now - copy.at < FRESH_SECONDS and _fits(stored.prompt, text, now):
            return Reply(stored, None, text.strip())
    if (
        message.addressed
        and shown
        and not shown[0].stored.prompt.get("optional")
        and (option := named_option(shown[0].stored.prompt, text)) is not None
    ):
        return Reply(shown[0].stored, option)
    return None


def named_option(prompt: Prompt, text: str) -> int | None:
    typed = _fold(text)
    for index, (_, label) in enumerate(prompt["options"]):
        if typed == _fold(label) or (typed == str(index + 1) and prompt["accepts"] != "reply"):
            return index
    return None


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip(_TRIM).casefold()


def _fits(prompt: Prompt, text: str, now: float) -> bool:
    match prompt["accepts"]:
        case "date":
            return read_date(text, datetime.fromtimestamp(now, UTC).date()) is not None
        case "minutes":
            return read_minutes(text) is not None
        case "phrase":
            return not is_question(text) and by_rule(text) is None
        case "work":
            prose = len(text) >= 20 or any(map(str.isdigit, text)) or len(text.strip()) == 1
            return is_attempt(text) or (prose and not (is_question(text) or wants(text)))
        case "reply" if _GUESS.fullmatch(unhedged(text)):
            return True
        case "reply":
            ruled = locally(text)[0]
            free = ruled.tier == "classifier" or (
                ruled.flow == "chat" and any(map(str.isdigit, text))
            )
            return bool(text.strip()) and not is_question(text) and free
        case "text":
            return bool(text.strip())
    return False
