"""A tutor's decisions from the console or the API. They answer the same prompts as chat buttons."""

import asyncio
import datetime as dt
import json
import re
from dataclasses import asdict, dataclass
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from fastapi import HTTPException, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from sqlalchemy import Connection

from adapters.messages import ButtonPressed, Chat, Outgoing, Person, clean
from bot.app import Homeroom
from bot.web.access import Viewer
from bot.web.rendering import language, tr
from graph.documents import plan_summary as cards
from graph.intent.match_reply import is_card
from graph.interrupts import console_replies as from_console
from graph.state import Answer
from graph.texts import Texts
from graph.turn import CONSOLE, new_id
from memory.messaging import inbox, outbox
from memory.messaging import interrupts as prompts
from memory.messaging.interrupts import Stored
from memory.people import roster
from memory.people.roster import Class, Profile
from schedules.study_plans import manual_edits as retouching
from schedules.study_plans import plan_store as plans
from schedules.study_plans import versions
from schedules.study_plans.layout import MAX_MINUTES
from schedules.study_plans.plan_store import Saved
from schedules.study_plans.versions import Version
from schedules.timers import timer_store as reminders

MAX_TEXT = 2000
MAX_TITLE = 200
MAX_EDITS = 2000
MAX_PROBLEMS = 5
# How long a request waits for its turn, so that the next page can show the result.
PATIENCE_SECONDS = 8

Outcome = Literal["done", "pending"]
Status = Literal[
    "waiting", "active", "paused", "finished", "stopped", "rejected", "expired", "assigned"
]

_IN_CHINESE = {
    r"takes (\d+) minutes, over (\d+)": r"共 \1 分钟，超过了可用的 \2 分钟",
    r"teaches (.+) before (.+)": r"把“\1”排在了“\2”之前",
    r"uses (.+) before it is learned": r"用到了还没学的“\1”",
    "is before the start": "早于开始日期",
    "is not before the exam": "不在考试之前",
    "is after the end": "晚于结束日期",
    "is a rest day": "是休息日",
    "is blocked": "已请假",
    "has a mock with no exam near": "有模拟测验，但离考试还远",
    "has begun or is over": "已经开始或已过去",
    "has no such task": "没有这个任务",
    "has two edits to one task": "的同一任务被修改了两次",
    "has a new task without a title or minutes": "的新任务缺少标题或时长",
    "had the last task; a plan needs at least one": "是最后的任务；计划至少要有一个任务",
}


def _line(value: object) -> object:
    return " ".join(clean(value).split()) if isinstance(value, str) else value


class TaskEdit(BaseModel):
    """Changes, moves or removes the task at `index` of `day`. Without `index`, adds one."""

    model_config = ConfigDict(extra="forbid")

    day: dt.date
    index: int | None = Field(None, ge=0, le=MAX_MINUTES)
    title: (
        Annotated[str, Field(min_length=1, max_length=MAX_TITLE), BeforeValidator(_line)] | None
    ) = None
    minutes: int | None = Field(None, ge=1, le=MAX_MINUTES)
    move_to: dt.date | None = None
    remove: bool = False


class Decision(BaseModel):
    """`edit` and `feedback` make a new version that waits. `approve` may carry edits too."""

    model_config = ConfigDict(extra="forbid")

    action: Literal["approve", "reject", "edit", "feedback"]
    version: int = Field(ge=1, description="The version that was read. It must still be waiting.")
    edits: list[TaskEdit] = Field([], max_length=MAX_EDITS)
    feedback: str = Field("", max_length=MAX_TEXT, description="The student may see it.")


@dataclass(frozen=True, slots=True)
class Case:
    """A plan with all that a tutor needs to decide on it."""

    saved: Saved
    history: list[Version]
    student: Profile
    group: Class | None
    # The tutors' prompt for its latest version, while that can be answered.
    card: Stored | None
    zone: str
    today: str

    @property
    def live(self) -> bool:
        return self.saved.status in versions.LIVE

    @property
    def waiting(self) -> bool:
        return self.live and bool(self.history) and self.history[-1].status == "waiting"

    @property
    def for_class(self) -> bool:
        return self.saved.status == "assigned" or bool(self.card and is_for_class(self.card))


def is_for_class(card: Stored) -> bool:
    return cards.is_for_class(card.prompt)


def open_cards(sql: Connection, class_ids: list[str], now: float) -> list[Stored]:
    """What these classes' tutors can answer, oldest first."""
    found = prompts.open_in_classes(sql, class_ids)
    return [card for card in found if is_card(card.prompt) and card.expires_at > now]


async def case(app: Homeroom, viewer: Viewer, plan_id: str) -> Case:
    """Another class's plan is as good as missing, and so, but to the operator, is one of none."""
    now = app.services.clock.now()

    def load(sql: Connection) -> Case:
        saved = plans.get(sql, clean(plan_id))
        if not saved or not (viewer.operator or saved.class_id in viewer.class_ids):
            raise HTTPException(404, "There is no such plan.")
        history, student = versions.of(sql, saved.id), roster.profile(sql, saved.person_id)
        group = viewer.require(saved.class_id) if saved.class_id else None
        card = prompts.get(sql, history[-1].prompt_id or "") if history and group else None
        if card and not (
            card.status == "open" and card.expires_at > now and saved.status in versions.LIVE
        ):
            card = None
        zone = student.timezone or (group.timezone if group else app.services.timezone)
        today = str(dt.datetime.fromtimestamp(now, ZoneInfo(zone)).date())
        return Case(saved, history, student, group, card, zone, today)

    return await app.services.database.read(load)


async def decide(
    request: Request, app: Homeroom, viewer: Viewer, plan_id: str, decision: Decision
) -> Outcome:
    found = await case(app, viewer, plan_id)
    if found.card is None or found.history[-1].version != decision.version:
        raise _too_late(request)
    value, text = str(decision.action), ""
    if decision.edits and decision.action in ("reject", "feedback"):
        raise HTTPException(422, "Edits go with `edit` or `approve`.")
    if decision.action == "feedback":
        value, text = from_console.FEEDBACK, _written(request, decision.feedback)
    elif edits := await _checked(request, app, found, decision.edits):
        value = from_console.EDIT if decision.action == "edit" else from_console.EDIT_AND_APPROVE
        text = json.dumps(edits, ensure_ascii=False)
    elif decision.action == "edit":
        raise HTTPException(422, tr(request, "No task has been changed.", "还没有修改任何任务。"))
    return await _answer(request, app, viewer, found.card, value, text)


async def reply(
    request: Request, app: Homeroom, viewer: Viewer, prompt_id: str, text: str, keep: bool
) -> Outcome:
    """Answer a question that was handed to the tutors."""
    card = await app.services.database.read(prompts.get, clean(prompt_id))
    if not card or "about" not in card.prompt or card.class_id not in viewer.class_ids:
        raise HTTPException(404, "There is no such question.")
    value = from_console.REPLY_AND_KEEP if keep else from_console.REPLY
    return await _answer(request, app, viewer, card, value, _written(request, text))


async def stop(request: Request, app: Homeroom, viewer: Viewer, plan_id: str) -> None:
    found, now = await case(app, viewer, plan_id), app.services.clock.now()
    saved, student = found.saved, found.student

    def end(sql: Connection) -> list[str]:
        current = plans.get(sql, saved.id)
        if not current or current.status not in versions.LIVE:
            raise HTTPException(409, tr(request, "This plan has ended.", "这份计划已经结束。"))
        plans.end(sql, saved.id, "stopped")
        chats, origin = [], None
        for version in versions.of(sql, saved.id):
            if version.status == "waiting":
                versions.decide(sql, saved.id, version.version, "stopped", viewer.id, now)
                if card := prompts.get(sql, version.prompt_id or ""):
                    origin = card.origin
                    if prompts.close(sql, card.id, "", "superseded", None):
                        prompts.drop_checkpoint(sql, card.id)
                        chats += outbox.close_buttons(sql, card.id, now)
        for push in reminders.upcoming(sql, student.id):
            if push.plan_id == saved.id:
                origin = push.origin
                reminders.cancel(sql, push.id)
        if origin:
            chat = Chat(**origin["chat"])
            texts = Texts(app.services.language_for(student, chat))
            subjects = texts.series(saved.plan["subjects"])
            news = texts("decided_stopped", tutor=_name(viewer, texts), subjects=subjects)
            told = Outgoing(
                chat, news, mentions=() if chat.private else (Person(**origin["sender"]),)
            )
            outbox.add(sql, f"stop/{saved.id}", chat.key, asdict(told), now, person_id=student.id)
            chats.append(chat.key)
        return chats

    app.services.deliver(await app.services.database.write(end))


async def _checked(
    request: Request, app: Homeroom, found: Case, given: list[TaskEdit]
) -> list[retouching.Edit]:
    """The edits as plain data, or none if they change nothing."""
    if not given:
        return []
    edits: list[retouching.Edit] = [
        json.loads(edit.model_dump_json(exclude_none=True)) for edit in given
    ]
    plan, saved = found.history[-1].plan, found.saved
    busy = await app.services.database.read(plans.busy, saved.person_id, saved.id)
    problems = await asyncio.to_thread(
        retouching.problems, plan, edits, found.today, {} if found.for_class else busy
    )
    if problems:
        lines = [_worded(request, problem) for problem in problems[:MAX_PROBLEMS]]
        if (rest := len(problems) - MAX_PROBLEMS) > 0:
            lines.append(tr(request, f"And {rest} more.", f"另有 {rest} 处。"))
        raise HTTPException(422, "\n".join(lines))
    edited = await asyncio.to_thread(retouching.applied, plan, edits)
    return edits if retouching.differences(plan, edited) else []


def _worded(request: Request, problem: str) -> str:
    day, _, what = problem.partition(" ")
    if language(request) == "zh":
        for pattern, chinese in _IN_CHINESE.items():
            if match := re.fullmatch(pattern, what):
                return f"{day} {match.expand(chinese)}。"
    return f"{problem}."


def _written(request: Request, text: str) -> str:
    text = clean(text).replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_TEXT:
        english, chinese = f"Write 1 to {MAX_TEXT} characters.", f"请写 1 到 {MAX_TEXT} 个字。"
        raise HTTPException(422, tr(request, english, chinese))
    return text


def _name(viewer: Viewer, texts: Texts) -> str:
    return viewer.name or texts.plain("decider_operator" if viewer.operator else "decider_tutor")


def _too_late(request: Request) -> HTTPException:
    english = "This has been answered, replaced or has expired meanwhile, so nothing changed."
    return HTTPException(
        409, tr(request, english, "这一项已被处理、更新或已过期，本次操作未生效。")
    )


async def _answer(
    request: Request, app: Homeroom, viewer: Viewer, card: Stored, value: str, text: str
) -> Outcome:
    database, now = app.services.database, app.services.clock.now()
    name = _name(viewer, Texts(card.prompt["language"]))
    answer = Answer(value=value, text=text, by=viewer.id, by_name=name)
    chat, (platform, _, own_id) = Chat(**card.origin["chat"]), viewer.id.partition(":")
    event = ButtonPressed(
        event_id=f"{CONSOLE}{new_id()}",
        chat=chat,
        # Someone with no account on the chat's platform cannot be mentioned there.
        sender=Person(own_id, name)
        if platform == chat.platform
        else Person("console", name, anonymous=True),
        prompt_id=card.id,
        option=0,
    )

    def claim(sql: Connection) -> bool:
        won = now < card.expires_at and prompts.close(sql, card.id, event.key, "answered", answer)
        return won and inbox.add(sql, event.key, event.conversation, asdict(event), now)

    if not await database.write(claim):
        raise _too_late(request)
    app.dispatcher.submit(event)
    for _ in range(PATIENCE_SECONDS * 20):
        status = await database.read(inbox.status, event.key)
        if status == "done":
            return "done"
        if status != "pending":
            english = "That could not be carried out, and nothing changed. Please try again."
            raise HTTPException(409, tr(request, english, "操作未能完成，没有任何改动，请重试。"))
        await asyncio.sleep(0.05)
    return "pending"
