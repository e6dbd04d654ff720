"""Takes a message that code can tell is a student's work. This comes before the model."""

import re

from sqlalchemy import Connection, select

from adapters.messages import MessageReceived, load_event
from graph.commands import split_command
from graph.context.services import Services
from graph.context.turn import Turn
from graph.daily import check_in_words
from graph.homework.handing_in import numbered_answers, own_work, questions
from graph.homework.handing_in.own_work import OwnWork
from graph.homework.handing_in.state import HOMEWORK, ROW_SECONDS, HandInState, Waiting, asked
from graph.homework.marking import plain_key
from graph.intent import check_in_rule, router
from graph.interrupts.actions import answering
from graph.interrupts.options import fold
from graph.practice import grading
from graph.practice.quiz import control
from graph.state import CommonState
from graph.tutoring import message_kind
from memory.messaging import inbox
from memory.messaging.interrupts import StoredPrompt
from memory.people.roster import Profile
from memory.tables import turns

# Text of this length is no remark.
LONG = 200
# In a group, a photo that is not sent to the bot is a further page only for this long.
OVERHEARD_SECONDS = 120
# An app cuts a message that is too long into parts of at least this length, and sends them at once.
_PART, _PART_SECONDS = 1500, 10
_NOUN = r"(?:[a-z'’]+ ){0,2}(?:home ?work|hw|assignment|essay|worksheet)"
_CAPTION = re.compile(
    rf"""(?:(?:老师好?|hi|hello|sir|miss)[\s,，!！]*)?
    (?:(?P<verb>(?:我[来要想]?|来)?[补提重]?交(?:一下)?[^\W\d_不没了]{{0,5}}?(?:作业|作文)[了啦]?
        |(?:i(?:['’]?m|\ am|\ want\ to)\ )?(?:(?:hand|turn)(?:ing)?[ -]in|submit(?:ting)?(?=\ ))
            (?:\ {_NOUN.replace(" ", "[ ]")})?)
    |(?:这是)?我的\w{{0,5}}?(?:作业|作文)|(?![这那])(?:\w\w)?作业(?:[做写][完好][了啦])?
    |(?:here(?:['’]?s|\ is)\ |this\ is\ |finished\ |done\ )?
        my\ {_NOUN.replace(" ", "[ ]")}|homework)
    (?:[\s.。!！~]*$|(?P<colon>\ *[:：\n])|[\s,，.。!！])""",
    re.I | re.X,
)
_HELP = re.compile(
    r"\b(?:help|stuck|hint|confus\w+|(?:please|pls|can you) \w+"
    r"|(?:[a-z]+n['’]?t|not) (?:get|understand|know))\b"
    r"|^(?:check|mark|explain)\b|不[会懂]|[没不]明白|帮|讲[讲一解下]|提示|教我|批改|看[看下一]|检查",
    re.I,
)
_LISTING = re.compile(
    r"list|all|due|status|marks?|today|show|sheet|列表|查看|查询|今天|成绩|全部", re.I
)
_WHAT_IS_DUE = re.compile(
    r"(?:我?今[天晚]的?|我还?)?(?:有?(?:什么|啥|哪些)作业(?:要交|没交)?|作业是(?:什么|啥))[啊呀]?\W*"
    r"|(?:what(?:['’]?s| is)? (?:the |my )?|any )homework(?: do i have| is due)?(?: today)?\W*",
    re.I,
)
_VALUE = re.compile(r"(?:[a-z] ?= ?)?-?\d[\d./%]*", re.I)
_MOVES = {
    "quiz_skip": questions.SKIP,
    "blank": questions.SKIP,
    "quiz_stop": questions.LATER,
    "quiz_submit": questions.FINISH,
}


async def starts(turn: Turn, message: MessageReceived, *, guesses: bool) -> list[CommonState]:
    """The flow that takes the message, if any. Without a model to ask, it `guesses` a little."""
    command, text = split_command(message.text)
    if message.edited or message.sender.anonymous or turn.incoming.typed_answer:
        return []
    if command and (command != "homework" or turn.taught):
        return []
    read = turn.services.database.read
    state = await read(_start, turn, message, text, bool(command), guesses)
    if state:
        turn.incoming.own_words, state["intent"] = text, "other"
    return [state] if state else []


def is_overheard(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> bool:
    """Whether a photo or file in a group, though not sent to the bot, is handed in."""
    if not message.attachments or (message.text and not says_so(message)):
        return False
    turn = Turn(services, message, person, message.chat, "en")
    if not own_work.has_open(sql, turn):
        return False
    if message.text:
        return any(not each.borrowed for each in message.attachments)
    queued = (load_event(each.event) for each in inbox.waiting(sql, message.conversation))
    if any(isinstance(each, MessageReceived) and says_so(each) for each in queued):
        return True
    last = select(turns.c.intent, turns.c.created_at).filter_by(conversation=message.conversation)
    row = sql.execute(last.order_by(turns.c.id.desc()).limit(1)).first()
    return bool(row and row.intent == HOMEWORK and turn.now - row.created_at < OVERHEARD_SECONDS)


def says_so(message: MessageReceived) -> bool:
    """Whether its words say outright that this is handed in."""
    command, rest = split_command(message.text)
    found = _CAPTION.match(_unsigned(rest, message.sender.name))
    return command == "homework" or bool(found and found["verb"] and not seeks_help(rest))


def _start(
    sql: Connection, turn: Turn, message: MessageReceived, text: str, commanded: bool, guesses: bool
) -> CommonState | None:
    files = [each for each in message.attachments if not each.borrowed]
    own_quote = message.quoted if message.quotes_own else ""
    waits = [each for each in asked(sql, turn) if each[1]["step"] != "list"][:1]
    bare = _unsigned(text, message.sender.name)
    caption = _CAPTION.match(bare)
    if not (commanded or caption or waits or message.reply_to or guesses):
        return None
    owned = own_work.load(sql, turn)
    rest = bare[caption.end() :].strip() if caption else text
    title = f"{text[:80]}\n{message.quoted if message.reply_to else ''}"
    if any(fold(rest) == fold(each.assignment.title) for each in owned):
        rest = ""
    state = HandInState(flow="hand_in", work_title=title, handing_in=True)
    state["text"] = "\n".join(filter(None, [own_quote, rest]))
    named = own_work.named_in(title, owned)
    stored, waiting = waits[0] if waits else (None, None)
    is_next = stored is not None and _is_next(turn, stored)
    # After a receipt, "here's my homework" with more work may well be another subject's.
    goes_on = waiting and (waiting["step"] != "receipt" or not (files or state["text"]))
    if stored and waiting and goes_on and is_next and not named and _is_recent(turn, stored):
        state["assignment_id"] = waiting.get("assignment_id", "")
    if commanded:
        asks = seeks_help(rest) or _LISTING.fullmatch(rest)
        if files or own_quote or (rest and not asks) or (caption and not rest):
            return state
        return None
    if caption and not seeks_help(rest) and (files or not rest or caption["colon"]):
        has_work = files or rest or own_quote
        meant = has_work and any(each.takes_work for each in owned)
        if caption["verb"] or (meant and not check_in_rule.day_of_quoted_push(sql, turn, message)):
            return state
    if guesses and owned and not files and _WHAT_IS_DUE.fullmatch(text):
        return HandInState(flow="my_homework", text="")
    if seeks_help(text) and not (waiting and waiting["step"] == "question" and not files):
        return None
    state |= {"text": text, "handing_in": False}
    own = next(
        (e for e in owned if waiting and e.assignment.id == waiting.get("assignment_id")), None
    )
    if named and message.reply_to and not (own in named and is_next):
        pushed = check_in_rule.day_of_quoted_push(sql, turn, message)
        is_work = files or len(text) >= LONG or _are_answers(text, named)
        return state if is_work and not pushed and not check_in_words.read(text) else None
    if stored and waiting and (is_next or (guesses and _is_recent(turn, stored))):
        state["assignment_id"] = waiting.get("assignment_id", "")
        if waiting["step"] == "question":
            return _answer(turn, message, stored, own, state, guesses) if own else None
        if _is_more(turn, message, stored, waiting, guesses, is_next):
            return state
        if own and _are_answers(text, [own]):
            return state
    alone = guesses and turn.chat.private and len(re.findall(r"\d+", text)) > 1
    return state if alone and _are_answers(text, own_work.likeliest(owned, turn.now)) else None


def _unsigned(text: str, name: str) -> str:
    """Classes often have students put their name first. A card may hold more than the name."""
    first, _, rest = text.partition(" ")
    is_signed = len(first) > 1 and first in name and rest
    return text.removeprefix(name).strip() if text.startswith(name) or not is_signed else rest


def _is_next(turn: Turn, stored: StoredPrompt) -> bool:
    """Whether they have written nothing else here since the prompt."""
    last = turn.history[-1] if turn.history else None
    if last and last["intent"] == HOMEWORK:
        return turn.chat.private or turn.now - last.get("at", 0.0) < ROW_SECONDS
    fresh = turn.chat.private or turn.now - stored.created_at < ROW_SECONDS
    return fresh and (last is None or last.get("at", 0.0) < stored.created_at)


def _is_recent(turn: Turn, stored: StoredPrompt) -> bool:
    coached = any(past["intent"] == "coaching" for past in turn.history[-1:])
    return turn.chat.private and not coached and turn.now - stored.created_at < 3 * ROW_SECONDS


def _is_more(
    turn: Turn,
    message: MessageReceived,
    stored: StoredPrompt,
    waiting: Waiting,
    guesses: bool,
    is_next: bool,
) -> bool:
    """Whether the message is the work that was asked for, or the rest of what was just sent."""
    text, age = message.text, turn.now - stored.created_at
    kinds = {each.kind for each in message.attachments if not each.borrowed}
    if waiting["step"] == "ask":
        return (
            bool(kinds) or len(text) >= LONG or (guesses and turn.chat.private and _is_plain(text))
        )
    if not is_next or age > ROW_SECONDS:
        return False
    was_cut = "sent" in waiting and len(waiting["sent"]["text"]) > _PART and age < _PART_SECONDS
    if kinds - {"voice"}:
        return len(text) <= 12 and not check_in_words.read(text)
    return bool("sent" in waiting and waiting["sent"]["text"]) and (was_cut or len(text) >= LONG)


def _answer(
    turn: Turn,
    message: MessageReceived,
    stored: StoredPrompt,
    own: OwnWork,
    state: HandInState,
    guesses: bool,
) -> CommonState | None:
    """What a message does while a question is open."""
    text, question = state["text"], stored.prompt["work"]["question"]
    items = (each["item"] for each in own.assignment.questions)
    if not (turn.chat.private and (item := next((e for e in items if e["id"] == question), None))):
        return None
    state["question_id"] = question
    chooses = item["options"] and grading.chosen(item, text)
    if not chooses and (move := _MOVES.get(control(text))):
        return answering(turn, stored.id, move, text)
    if seeks_help(text):
        return None
    has_pages = any(each.kind != "voice" and not each.borrowed for each in message.attachments)
    plain = has_pages or chooses or _are_answers(text, [own])
    typed = not item["options"] and (_VALUE.fullmatch(text) or (guesses and _is_plain(text)))
    return state if plain or typed else None


def _are_answers(text: str, owned: list[OwnWork]) -> bool:
    return any(numbered_answers.read(text, each.assignment.questions) for each in owned)


def seeks_help(text: str) -> bool:
    """Long or numbered work may well hold a question, or the word "help", before its last line."""
    if len(text) >= LONG or len(plain_key.numbered(text) or ()) > 1:
        return text.rstrip().endswith(("?", "？")) and bool(_HELP.search(text[-80:]))
    return bool(message_kind.is_question(text) or message_kind.wants(text) or _HELP.search(text))


def _is_plain(text: str) -> bool:
    """Whether no other rule has a use for the words."""
    if not text or check_in_words.read(text) or check_in_words.asks_to_start(text):
        return False
    ruled = router.by_rule(text)
    return ruled is None or (ruled.flow == "chat" and any(map(str.isdigit, text)))
