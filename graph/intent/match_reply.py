"""Finds which prompt, if any, a typed message answers."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime

from sqlalchemy import Connection

from adapters.messages import MessageReceived
from graph.commands import split_command
from graph.context.services import Services
from graph.daily import check_in_words, push_options
from graph.daily.check_in_words import Claim
from graph.daily.start import LATER, TICK
from graph.homework.marking import typed_marks
from graph.intent.asks_why import asks_why
from graph.intent.router import by_rule, locally
from graph.interrupts import waiting
from graph.interrupts.claim import Reply
from graph.interrupts.options import is_card, is_confirming, may_answer, named_option
from graph.maths.answers import read_answer
from graph.maths.options import listed
from graph.maths.values import literal
from graph.notices import receipts
from graph.plans.approving import card_orders
from graph.practice.class_poll import as_vote
from graph.practice.grading import unhedged
from graph.practice.quiz import control
from graph.state import CommonState, Prompt
from graph.tutoring.message_kind import is_attempt, is_empty, is_question, wants
from memory.messaging import inbox, interrupts, outbox
from memory.messaging.interrupts import ShownPrompt, StoredPrompt
from memory.people.roster import Profile
from schedules.parsing.plan_changes import read_changes
from schedules.parsing.plan_request import read_terms
from schedules.parsing.reminder import is_a_time
from schedules.parsing.short_answers import read_date, read_minutes

# How long after a prompt a message that does not quote it can still be its free-text answer.
FRESH_SECONDS = 600
_TAG = re.compile(r"[#＃]([a-z0-9]{4})(?![a-z0-9])", re.I)
# A letter or a number is an answer, even with a question mark after it.
_GUESS = re.compile(r"[a-e]|-?\d[\d./%-]*", re.I)


def typed_reply(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> Reply | None:
    """The prompt that a message answers or tries to answer; None if it is ordinary talk."""
    if receipt := receipts.typed_receipt(sql, services, person, message):
        return receipt
    claim, starts = check_in_words.read(message.text), check_in_words.asks_to_start(message.text)
    if message.chat.private and (ticked := _to_open_task(sql, message, claim)):
        return ticked
    reply = _reply(sql, services, person, message)
    if reply is None:
        return None
    prompt = reply.stored.prompt
    if push_options.is_push(prompt):
        # A check-in in words has rules of its own, as for the day that it is about.
        to_classmate = message.replies_to_other and not message.addressed
        # So has a number from someone whom the push does not list, such as a newcomer.
        unlisted = message.reply_to and not may_answer(services, person, reply.stored)
        if unlisted and message.text.strip() in check_in_words.BY_NUMBER:
            return None
        return None if claim or to_classmate or (starts and message.chat.private) else reply
    if "question" in prompt and reply.option is None and not control(message.text):
        is_key = unhedged(message.text).casefold() == prompt["key"].casefold()
        plainly = (claim and claim.explicit and not claim.done) or (
            prompt.get("of_task") and (starts or (claim and not claim.done))
        )
        return None if plainly and not is_key else reply
    return reply


def _to_open_task(sql: Connection, message: MessageReceived, claim: Claim | None) -> Reply | None:
    """While Start shows a task with no questions, "done", "skip" and "stop" are about that task."""
    if len(message.text) > check_in_words.LONGEST or message.edited or message.attachments:
        return None
    said = TICK if claim == Claim() else control(message.text.removeprefix("/"))
    if (value := {"quiz_skip": LATER}.get(said, said)) not in (TICK, LATER, "quiz_stop"):
        return None
    shown = interrupts.shown_in(sql, message.chat.key)
    if message.reply_to:
        shown = [copy for copy in shown if message.reply_to in copy.message_ids]
    awaited = (copy.stored for copy in shown if not copy.stored.prompt.get("optional"))
    if (newest := next(awaited, None)) is None:
        return None
    values = [each for each, _ in newest.prompt["options"]]
    return Reply(newest, values.index(value)) if TICK in values else None


def _reply(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> Reply | None:
    command = split_command(message.text)[0]
    # A command is still a command in a prompt's form, and a photo has to be read first.
    formed = message.answers and not (command or message.attachments)
    if formed and (stored := interrupts.get(sql, message.answers)):
        return Reply(stored, None, message.text.strip()) if stored.prompt["accepts"] else None
    if command == "stop" and not inbox.waiting(sql, message.conversation, "halted"):
        # With no answer being written, it ends a quiz as the plain word does.
        reply = typed_reply(sql, services, person, replace(message, text="stop"))
        quiz = reply is not None and reply.stored.prompt["accepts"] == "reply"
        return replace(reply, guessed=False) if reply and quiz else None
    # A forward or a card comes with no words of the sender's own.
    if command or message.attachments or message.edited or not message.text.strip():
        return None
    now = services.clock.now()
    since = now - 24 * 3600 if message.reply_to else now - FRESH_SECONDS
    chat, closed_since = message.chat, since if message.addressed else None
    tag = _TAG.search(message.text)
    if not tag and not message.reply_to:
        few = interrupts.shown_to_person(sql, chat.key, chat.topic, person.id, since, closed_since)
        reply = _unaimed(sql, few, message, services, person)
        # A match with a prompt that is closed, or is someone else's, counts only if no other prompt
        # has come since. So look again below, at all of the chat's prompts.
        if not reply or (
            reply.stored.status == "open" and may_answer(services, person, reply.stored)
        ):
            return reply
    if tag and (reply := _by_tags(sql, services, person, message)):
        return reply
    shown = interrupts.shown_in(sql, chat.key, closed_since)
    for copy in shown:
        if tag and copy.stored.id.startswith(tag[1].lower()):
            return _aimed(copy.stored, _TAG.sub("", message.text, 1), services, person)
        if message.reply_to and message.reply_to in copy.message_ids:
            return _aimed(copy.stored, message.text, services, person)
    here = [copy for copy in shown if copy.topic == message.chat.topic]
    if message.reply_to:
        # It quotes something else, unless that is a prompt whose id the platform never told us.
        here = [copy for copy in here if not any(copy.message_ids)]
    return _unaimed(sql, here, message, services, person)


def _by_tags(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> Reply | None:
    """A tutor's tag names a waiting card whether or not that was ever shown in this chat."""
    text, tags = message.text, [tag.lower() for tag in _TAG.findall(message.text)]
    cards = waiting.to_decide(sql, services, person, message.chat).here
    if not (named := [card for card in cards if card.id[:4] in tags]):
        return None
    rest = _TAG.sub("", text)
    if not rest.strip():
        return Reply(named[0], None, start=CommonState(flow="pending", text=text, intent="other"))
    if len(named) == len(tags) == 1:
        return _aimed(named[0], rest, services, person)
    order = CommonState(flow="card_order", text=text, intent="planning")
    return Reply(named[0], None, start=order) if card_orders.by_tags(text) else None


def _aimed(stored: StoredPrompt, text: str, services: Services, person: Profile) -> Reply | None:
    if (option := named_option(stored.prompt, as_vote(stored.prompt, text))) is not None:
        return Reply(stored, option)
    mine = stored.status == "open" and may_answer(services, person, stored)
    # A short reply that does not fit still goes to the flow, which asks again. Anything else is an
    # ordinary message.
    near_miss = stored.prompt["accepts"] and len(text) <= 30 and text and by_rule(text) is None
    near_miss = (near_miss or _names_a_value(stored.prompt, text)) and not _is_why(
        stored.prompt, text
    )
    if mine and (_fits(stored.prompt, text, services.clock.now()) or near_miss):
        now = services.clock.now()
        plain = stored.prompt["accepts"] == "text" or _is_plain(stored.prompt, text, now)
        return Reply(stored, None, text.strip(), guessed=not plain)
    return None


def _unaimed(
    sql: Connection,
    shown: list[ShownPrompt],
    message: MessageReceived,
    services: Services,
    person: Profile,
) -> Reply | None:
    text, now = message.text, services.clock.now()
    mine = [
        copy
        for copy in shown
        if copy.stored.status == "open" and may_answer(services, person, copy.stored)
    ]
    cards = {copy.stored.id for copy in mine if is_card(copy.stored.prompt)}
    theirs = [copy for copy in shown if may_answer(services, person, copy.stored)]
    # In private, every message from the bot is for this person, whichever flow sent it.
    chat, whose = message.chat, None if message.chat.private else person.id
    last = outbox.last_to(sql, chat.key, chat.topic, whose) if shown else 0
    last = max([last, *(copy.row for copy in theirs)])
    if is_confirming(text):
        # "Confirm" applies only to the newest prompt, so that sending it twice cannot also confirm
        # an older one.
        newest = [copy.stored.id for copy in theirs if not copy.stored.prompt.get("optional")][:1]
        mine = [copy for copy in mine if copy.stored.id in newest]
    for copy in mine:
        stored, is_last = copy.stored, copy.row >= last
        if stored.prompt.get("optional") and (copy is not mine[0] or now - copy.at > FRESH_SECONDS):
            continue
        named = as_vote(stored.prompt, text)
        if (option := named_option(stored.prompt, named, is_last=is_last)) is not None:
            # After other talk, a letter may answer a question that the model has put since.
            letter = not is_last and len(stored.prompt["options"][option][1]) == 1
            ambiguous = stored.id in cards and len(cards) > 1
            # A card that they have just opened is the one that they mean.
            if ambiguous and is_last:
                ambiguous = outbox.last_to(sql, chat.key, chat.topic, person.id) != copy.row
            return Reply(stored, option, ambiguous=ambiguous, guessed=letter)
        fits = _fits(stored.prompt, text, now) or (
            message.addressed and _names_a_value(stored.prompt, text)
        )
        # A task's question may take long to work out on paper.
        fresh = now - copy.at < FRESH_SECONDS or (is_last and stored.prompt.get("of_task"))
        if fresh and fits:
            plain = is_last and _is_plain(stored.prompt, text, now)
            return Reply(stored, None, text.strip(), guessed=not plain)
    if message.addressed and shown and not shown[0].stored.prompt.get("optional"):
        stored, is_last = shown[0].stored, shown[0].row >= last
        # With no model, a number after a closed menu is taken for a repeated answer, and the sender
        # is told that it is closed. With a model, the model reads it.
        repeat = stored.status != "open" and not services.models.has("main")
        if (option := named_option(stored.prompt, text, is_last=is_last or repeat)) is not None:
            return Reply(stored, option)
    return None


def _names_a_value(prompt: Prompt, text: str) -> bool:
    """In a group a choice takes no free text, but "2 m/s", said to the bot, is meant for it."""
    bare = unhedged(text)
    if "question" not in prompt or not (answer := read_answer(bare)):
        return "question" in prompt and _GUESS.fullmatch(bare) is not None
    return bool(answer.values) and all(literal(tree) for _, tree in answer.values)


def _is_why(prompt: Prompt, text: str) -> bool:
    """Whether it is about the feedback that came with a quiz question, as "I don't get it" is."""
    if "question" not in prompt or control(text) or not is_empty(text) or not asks_why(text):
        return False
    # "It's B" points back too, and so does "again", which may be the word that was asked for.
    bare = unhedged(text).casefold()
    answers = [prompt["key"], *listed(prompt["question"])[1].values()]
    return len(bare) > 1 and bare not in map(str.casefold, answers)


def _is_plain(prompt: Prompt, text: str, now: float) -> bool:
    """Whether text that comes straight after a prompt can only be its answer."""
    if prompt["accepts"] == "text":
        # Changes to a plan, such as "45 minutes a day", of which every word is understood.
        today = datetime.fromtimestamp(now, UTC).date()
        return not read_changes(text, today, 60, today).unread
    if prompt["accepts"] == "work":
        return is_attempt(text)
    if prompt["accepts"] == "marks":
        return typed_marks.has_scores(text)
    return prompt["accepts"] != "phrase" and _GUESS.fullmatch(text.strip()) is not None


def _gives_terms(text: str, today: date) -> bool:
    """Whether it gives a plan's minutes or dates, though perhaps not the ones asked for."""
    terms = read_terms(text, today)
    return terms is not None and not terms.subjects


def _fits(prompt: Prompt, text: str, now: float) -> bool:
    today = datetime.fromtimestamp(now, UTC).date()
    match prompt["accepts"]:
        case "date":
            return read_date(text, today) is not None or _gives_terms(text, today)
        case "minutes":
            return read_minutes(text) is not None or _gives_terms(text, today)
        case "when":
            return is_a_time(text, today)
        case "marks" if typed_marks.has_scores(text):
            return True
        case "phrase" | "marks":
            return not is_question(text) and by_rule(text) is None
        case "work":
            prose = len(text) >= 20 or any(map(str.isdigit, text)) or len(text.strip()) == 1
            return is_attempt(text) or (prose and not (is_question(text) or wants(text)))
        case "reply" if _GUESS.fullmatch(unhedged(text)):
            return True
        case "reply" if _is_why(prompt, text):
            return False
        case "reply":
            ruled = locally(text)[0]
            free = ruled.tier == "classifier" or (
                ruled.flow == "chat" and any(map(str.isdigit, text))
            )
            return bool(text.strip()) and not is_question(text) and free
        case "text":
            return bool(text.strip())
    return False
