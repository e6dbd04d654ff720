"""Every function that reads a message or a model's reply, with the longest text it can be given."""

import asyncio
import inspect
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from adapters import text as chat_text
from adapters.discord import render as discord
from adapters.messages import Chat, Outgoing, escape
from adapters.onebot import render as onebot
from adapters.qqbot import render as qqbot
from adapters.telegram import render as telegram
from adapters.text.latex import to_unicode
from adapters.typeset.formula import to_typst
from bot.web import markdown_tree
from graph import checks, maths, texts
from graph.conversation import situation
from graph.intent import compound, danger, router
from graph.intent.attachments import MAX_READ
from graph.intent.entry import MAX_MESSAGE
from graph.learner import fact_rules
from graph.models import markup, reading, strip_reasoning
from graph.models.reply import MAX_REPLY
from graph.practice import grading, question_text, quiz_request
from graph.teaching import submissions
from graph.tutoring import message_kind
from knowledge.exams.references import reference
from knowledge.index import tokenize
from knowledge.library import QUERY_CHARACTERS
from schedules.parsing import plan_changes, plan_request, reminder, short_answers
from schedules.parsing.reminder_times import When

NOW = datetime(2027, 3, 1, 10, tzinfo=ZoneInfo("Asia/Shanghai"))
TODAY = NOW.date()
# A question is a message with the text of its files.
QUESTION = MAX_MESSAGE + MAX_READ
# What the client reads of a reply, its JSON or its tool arguments, before it hangs up.
RAW_REPLY = 4 * MAX_REPLY
PROBLEM = "Solve 2x + 3 = 11"
PASSAGES = [f"Law {n}\n" + f"Force is mass times {n}, if a body moves. " * 45 for n in range(8)]
CHOICE = {"stem": "2 + 2?", "options": {"A": "3", "B": "4"}, "answer": "B"}


class Reader(NamedTuple):
    read: Callable[[str], object]
    limit: int
    # Where the patterns that it uses are written.
    places: tuple[str, ...]
    # What a text is put between, so that the reader does not dismiss it at a glance.
    frames: tuple[str, ...] = ("…",)
    # It runs in a worker thread, and so holds the loop only during a call into C.
    threaded: bool = False


class _Shape(BaseModel):
    steps: list[str]


def _each(*readers: Callable[[str], object]) -> Callable[[str], object]:
    return lambda text: [read(text) for read in readers]


def _rendered(render: Callable[[Outgoing], object]) -> Reader:
    chat = Chat("telegram", "1", private=True)
    places = ("adapters/",)
    return Reader(lambda text: render(Outgoing(chat, text)), MAX_REPLY, places, threaded=True)


def _whole_reply(text: str) -> object:
    strip_reasoning.has_thinking(text), strip_reasoning.thinks_aloud(text)
    return markup.split(strip_reasoning.without_reasoning(text), {"run": {}})


_TIMES = ("schedules/parsing",)
_MATHS = ("graph/maths",)
_MODELS = ("graph/models",)
_CHECKS = ("graph/checks", "graph/maths/assertions", "knowledge/index")
_KINDS = ("graph/tutoring", "graph/intent/compound")

READERS = {
    "care": Reader(danger.signal_in, MAX_READ, ("graph/care",), ("…", "i 我 …")),
    "routing": Reader(router.locally, MAX_MESSAGE, ("graph/intent", "graph/cl", *_TIMES, *_KINDS)),
    "message kind": Reader(
        _each(
            compound.split,
            message_kind.is_problem,
            message_kind.is_attempt,
            message_kind.is_question,
            message_kind.has_topic,
        ),
        QUESTION,
        _KINDS,
    ),
    "language": Reader(texts.language_of, MAX_MESSAGE, ("graph/texts",), ("…", "好 is a …")),
    "facts": Reader(
        lambda text: fact_rules.read(text) and fact_rules.is_plain(text),
        MAX_MESSAGE,
        ("graph/learner",),
        ("i …", "i'm in year 9, …"),
    ),
    "reminder": Reader(
        lambda text: reminder.read_reminder(text, NOW), MAX_MESSAGE, _TIMES, ("…", "at 7pm …")
    ),
    "reminder's answer": Reader(
        lambda text: reminder.complete_reminder([(text, NOW)] * 2, NOW),
        MAX_MESSAGE,
        _TIMES,
    ),
    "new time": Reader(
        lambda text: reminder.read_new_time(text, NOW, When(NOW, None)), MAX_MESSAGE, _TIMES
    ),
    "plan request": Reader(
        lambda text: plan_request.read_plan_request(text, TODAY), MAX_MESSAGE, _TIMES
    ),
    "plan changes": Reader(
        lambda text: plan_changes.read_changes(text, TODAY, 60, TODAY), MAX_MESSAGE, _TIMES
    ),
    "date": Reader(lambda text: short_answers.read_date(text, TODAY), MAX_MESSAGE, _TIMES),
    "minutes": Reader(short_answers.read_minutes, MAX_MESSAGE, _TIMES),
    "time of day": Reader(short_answers.read_time_of_day, MAX_MESSAGE, _TIMES),
    "quiz request": Reader(quiz_request.read, MAX_MESSAGE, ("graph/practice",)),
    "quiz answer": Reader(
        lambda text: grading.chosen(CHOICE, text), MAX_MESSAGE, ("graph/practice", "knowledge/ex")
    ),
    "quiz question": Reader(question_text.literal, MAX_REPLY, ("graph/practice",), ("…", "$…$")),
    "work to mark": Reader(submissions.read, MAX_MESSAGE, ("graph/teaching",)),
    "search terms": Reader(
        _each(tokenize.terms, tokenize.content_words, reference), QUERY_CHARACTERS, ("knowledge/",)
    ),
    "situation": Reader(lambda text: situation.quoted([text]), MAX_MESSAGE, ("graph/conv",)),
    "same answer": Reader(lambda text: maths.same(text, text), 500, _MATHS),
    "problem kind": Reader(maths.kind, 500, _MATHS),
    "calculator": Reader(maths.calculate, 500, _MATHS),
    "steps": Reader(lambda text: maths.check_work(PROBLEM, text), QUESTION, _MATHS, ("…", "1=…")),
    "steps of a sum": Reader(lambda text: maths.check_work("expand (x+1)^2", text), QUESTION, ()),
    "steps in words": Reader(lambda text: maths.check_work("How far?", text), QUESTION, _MATHS),
    "is a try": Reader(lambda text: maths.is_try(PROBLEM, text), QUESTION, _MATHS),
    "claims": Reader(maths.claims, MAX_REPLY, _MATHS, ("1+1=2 …", "… 1+1=2")),
    "hint": Reader(lambda text: maths.leaks(text, "4 cm", PROBLEM), MAX_REPLY, _MATHS),
    "hint in words": Reader(lambda text: maths.leaks(text, "inertia", "Why?"), MAX_REPLY, _MATHS),
    "hint for a choice": Reader(
        lambda text: maths.leaks(text, "B", "Which? A. 7 B. 8 C. x>5 D. none"), MAX_REPLY, _MATHS
    ),
    "hint's problem": Reader(lambda text: maths.leaks("Try 3 m.", "4 cm", text), QUESTION, _MATHS),
    "hint's student": Reader(
        lambda text: maths.leaks("It is 4 cm.", "4 cm", PROBLEM, text), QUESTION, _MATHS
    ),
    "hint's answer": Reader(lambda text: maths.leaks(text, text, PROBLEM), MAX_REPLY, _MATHS),
    "check of a reply": Reader(
        lambda text: checks.check_locally("What is 2 + 2?", text, PASSAGES),
        MAX_REPLY,
        _CHECKS,
        ("…", "a …"),
    ),
    "check's question": Reader(
        lambda text: checks.check_locally(text, "So 2 + 2 = 4. " * 50, PASSAGES), QUESTION, _CHECKS
    ),
    "labels": Reader(
        _each(checks.cited, checks.as_sent, checks.without_forged_notes), MAX_REPLY, _CHECKS
    ),
    "draft": Reader(
        lambda text: markup.shown_so_far(strip_reasoning.safe_so_far(text, False)),
        RAW_REPLY,
        _MODELS,
    ),
    "whole reply": Reader(_whole_reply, RAW_REPLY, _MODELS, ("…", "<tool_call>…"), True),
    "JSON": Reader(
        lambda text: reading.read_shape(text, _Shape),
        RAW_REPLY,
        _MODELS,
        ("…", '{"steps":["…"]}'),
        True,
    ),
    "broken JSON": Reader(reading.read_value, MAX_REPLY, _MODELS, ("{a:…}", '{"a":"…",}'), True),
    "escaping": Reader(escape, QUESTION, ("adapters/messages",)),
    "formula": Reader(_each(to_unicode, to_typst), 4000, ("adapters/t",), threaded=True),
    "plain text": Reader(chat_text.plain, MAX_REPLY, ("adapters/t",), ("…", "$$…$$"), True),
    "Telegram": _rendered(lambda message: telegram.to_parts(message, native_maths=True)),
    "Discord": _rendered(discord.to_parts),
    "QQ": _rendered(onebot.to_parts),
    "official QQ": _rendered(lambda message: qqbot.render(message, 4)),
    "console": Reader(markdown_tree.to_tree.__wrapped__, MAX_REPLY, ("bot/web",), threaded=True),
}


async def run(reader: Reader, text: str) -> None:
    if reader.threaded:
        await asyncio.to_thread(reader.read, text)
    elif inspect.isawaitable(result := reader.read(text)):
        await result


async def warm_up() -> None:
    """Ordinary texts, so that libraries are loaded and patterns compiled before any is timed."""
    for text in (
        "remind me every monday at 7pm and on 5 June to revise for 2 hours",
        "数学和物理，6月7日考试，每天1小时，周日休息，多做点力学",
        "So $2x = 8$, and x = 4 cm. [S1]",
        '{steps: ["a",]}',
    ):
        for reader in READERS.values():
            await run(reader, text)
