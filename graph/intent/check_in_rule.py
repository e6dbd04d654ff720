"""Takes a check-in, or a wish to start the day's tasks, that code understands whole.

This comes before the model, and also hears a group's talk that is not addressed to the bot.
"""

import re
from dataclasses import replace

from sqlalchemy import Connection

from adapters.messages import ButtonPressed, Event, MessageReceived
from graph.care import crisis
from graph.context import photo_words, uploaded
from graph.context.services import Services
from graph.context.turn import Turn
from graph.daily import check_in_words, push_options, study_day
from graph.daily.check_in_words import Claim
from graph.daily.state import DayState
from graph.daily.task_names import as_spoken, named_tasks, with_done
from graph.intent import router, seeing
from graph.intent.danger import signal_in
from graph.practice import drill_briefing
from graph.state import CommonState
from graph.tutoring import message_kind
from memory.messaging import interrupts
from memory.people.roster import Profile
from schedules.timers import push_policy

# For this long after a move of coaching, "done" may be about that problem.
COACHING_SECONDS = 600
# How long a push that has closed is still known when it is replied to.
QUOTED_SECONDS = 3 * 24 * 3600
# A longer message is taken to say more than how the day went.
LONGEST_REPORT = 160
# In a group, a bare "看完了" is as likely to be about a notice or a video.
_OF_READING = re.compile("[看读刷]")
_WANTS_HELP = re.compile(
    r"\b(?:help|stuck|explain|tell|show|give|teach|mark|check(?![ -]?in)|wrong|confus\w+|unsure"
    r"|(?:can|could|would) (?:you|u)|(?:[a-z]+n['’]?t|not) (?:get|understand|know|sure))\b"
    r"|不[会懂对]|[没不](?:太|看|听)?(?:懂|明白)|[帮讲教错]|批改|看[看下一]",
    re.I,
)


def is_overheard(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> bool:
    """Whether talk in a group is a check-in by someone who has tasks there."""
    claim = check_in_words.read(message.text)
    if not claim or signal_in(message.text).level != "none":
        return False
    if _OF_READING.search(message.text) and not (claim.explicit or claim.done):
        return False
    turn = Turn(services, message, person, message.chat, "en")
    return _may_be_one(message) and _start(sql, turn, message, message.text) is not None


def is_check_in(sql: Connection, event: Event) -> bool:
    """Whether an event that has not been handled yet looks like one, and so awaits no answer."""
    if isinstance(event, ButtonPressed):
        pressed = interrupts.get(sql, event.prompt_id)
        return pressed is not None and push_options.is_push(pressed.prompt)
    if not isinstance(event, MessageReceived):
        return False
    if check_in_words.read(event.text):
        return True
    brief = event.text in check_in_words.BY_NUMBER or check_in_words.is_caption(event.text)
    if not (answered := interrupts.closed_by(sql, event.key)) and brief:
        shown = interrupts.shown_in(sql, event.chat.key) if event.reply_to else ()
        answered = next((each.stored for each in shown if event.reply_to in each.message_ids), None)
    return answered is not None and push_options.is_push(answered.prompt)


async def starts(turn: Turn, message: MessageReceived) -> list[CommonState]:
    """The flow that takes the message, or nothing if it is to be read in the usual way."""
    text, voice = message.text, turn.incoming.voice_text
    if turn.incoming.signal.level != "none" or turn.incoming.typed_answer:
        return []
    if not _may_be_one(message, heard=bool(voice)):
        return []
    text = f"{text} {voice}".strip()
    to_push = message.reply_to and (message.attachments or text in check_in_words.BY_NUMBER)
    if not (to_push or check_in_words.read(text) or check_in_words.asks_to_start(text)):
        return []
    if (state := await turn.services.database.read(_start, turn, message, text)) is None:
        return []
    turn.incoming.own_words = text
    if state.get("photo"):
        photos = turn.incoming.unread_photos = await uploaded.received(turn)
        # Nothing of it is shown, but its writing is checked for danger like any other photo's.
        await photo_words.read(turn, locally=True)
        turn.replies.preface.clear()
        if await seeing.look_for_danger(turn, turn.incoming.file_text):
            return [crisis.start(turn.incoming.file_text)]
        if not (photos or check_in_words.read(text)):
            return []
        state["photo"] = bool(photos)
    return [state]


def asks_more(text: str) -> bool:
    """Whether words that come with a check-in may need an answer of their own."""
    kinds = (message_kind.is_question, message_kind.wants, message_kind.is_problem)
    if len(text) > LONGEST_REPORT or _WANTS_HELP.search(text) or any(is_(text) for is_ in kinds):
        return True
    ruled = router.by_rule(text)
    return ruled is not None and ruled.flow != "chat"


def _may_be_one(message: MessageReceived, *, heard: bool = False) -> bool:
    plain = all(each.kind == ("voice" if heard else "photo") for each in message.attachments)
    to_classmate = message.replies_to_other or (message.quoted and not message.reply_to)
    second_hand = message.edited or message.sender.anonymous or message.answers
    return plain and not second_hand and (message.addressed or not to_classmate)


def _start(sql: Connection, turn: Turn, message: MessageReceived, text: str) -> DayState | None:
    pushed = day_of_quoted_push(sql, turn, message)
    photo = not message.replies_to_other and any(a.kind == "photo" for a in message.attachments)
    claim, unclear = check_in_words.read(text), False
    if pushed:
        claim = check_in_words.BY_NUMBER.get(text, claim)
    if check_in_words.asks_to_start(text) and not photo:
        return _opening(sql, turn, message)
    if claim is None:
        unclear = not check_in_words.is_caption(text)
        if not (photo and pushed) or (unclear and (turn.models.has("main") or asks_more(text))):
            return None
        claim = Claim()
    # Classes often have students sign a check-in with their name.
    signed = {message.sender.name.casefold()}
    claim = replace(claim, done=tuple(name for name in claim.done if name not in signed))
    if claim.left and not claim.done:
        return None
    if message.addressed and not (claim.explicit or claim.done or pushed) and _in_lesson(sql, turn):
        if turn.models.has("main") or photo:
            return None
        unclear = True
    day = pushed if pushed and not claim.day else study_day.meant(sql, turn, claim.day)
    if claim.date:
        recent = study_day.today(turn), study_day.yesterday(turn)
        if not (day := next((each for each in recent if each.endswith(claim.date)), "")):
            return None
    if day < study_day.yesterday(turn):
        return DayState(flow="nothing_to_do", text="check_in_when", day=day, intent="planning")
    here = study_day.active_here(turn, study_day.running(sql, turn, day))
    if not (courses := [each for each in here if each.day]):
        sure = claim.explicit or not (turn.models.has("main") or photo)
        if claim.done or not (message.addressed and sure):
            return None
        why = "check_in_no_tasks" if here else "check_in_no_plan"
        return DayState(flow="nothing_to_do", text=why, day=day, intent="planning")
    tasks = named_tasks(courses)
    done, left = ([as_spoken(name, tasks) for name in names] for names in (claim.done, claim.left))
    if not all([*done, *left]):
        return None
    unclear |= any(len(readings) > 1 for readings in done)
    return DayState(
        flow="ask_which_task" if unclear else "check_in",
        text=claim.status,
        day=day,
        plan_ids=[each.saved.id for each in courses],
        tasks_done={} if unclear else with_done(tasks, [t for [meant] in done for t in meant]),
        photo=photo,
        intent="planning",
    )


def _opening(sql: Connection, turn: Turn, message: MessageReceived) -> DayState | None:
    days = {study_day.meant(sql, turn), study_day.today(turn)}
    here = [
        c for day in days for c in study_day.active_here(turn, study_day.running(sql, turn, day))
    ]
    if not (message.addressed and here):
        return None
    if turn.models.has("main") and (_in_lesson(sql, turn) or not any(c.day for c in here)):
        return None
    return DayState(flow="start_tasks", intent="planning")


def day_of_quoted_push(sql: Connection, turn: Turn, message: MessageReceived) -> str:
    """The day of the push that the message replies to, if any."""
    since = turn.now - QUOTED_SECONDS
    for copy in interrupts.shown_in(sql, turn.chat.key, since) if message.reply_to else ():
        if not push_options.is_push(copy.stored.prompt):
            continue
        # A platform may not have told the id of what was sent.
        unknown = not any(copy.message_ids) and message.quoted
        if message.reply_to in copy.message_ids or (
            unknown and message_kind.is_from(message.quoted, [copy.stored.prompt["text"]])
        ):
            return push_policy.local_day(copy.stored.created_at, turn.zone)
    return ""


def _in_lesson(sql: Connection, turn: Turn) -> bool:
    last = turn.history[-1:]
    coached = any(
        past["intent"] == "coaching" and turn.now - past.get("at", 0.0) < COACHING_SECONDS
        for past in last
    )
    return coached or drill_briefing.load(sql, turn).current
