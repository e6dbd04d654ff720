"""What waits for a tutor's answer: plans, and questions that were handed off."""

from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from adapters.messages import clean
from adapters.text import plain
from bot.web import decisions, follow_delivery, plan_case, sandbox
from bot.web.access import App, Bearer
from bot.web.api.spec import ClassFilter, Page, Paging, problems
from bot.web.decisions import MAX_TEXT, Decision, Outcome
from graph.interrupts.options import is_card
from graph.plans.approving import triage
from graph.plans.approving.triage import Reason, WaitingPlan
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt
from memory.messaging.undelivered import Progress
from schedules.study_plans import versions

router = APIRouter(prefix="/prompts", tags=["prompts"], responses=problems(404))

# A card's other buttons only lead to typing or to a file, which need no button here.
_VERDICTS = ("approve", "reject")


class PromptOption(BaseModel):
    option: int
    value: str
    label: str


class OpenPrompt(BaseModel):
    id: str
    kind: Literal["plan", "question"]
    class_id: str | None
    student_id: str
    plan_id: str | None
    version: int | None = None
    routine: bool = False
    reasons: list[Reason] = Field([], description="Why a plan is worth a look.")
    text: str
    options: list[PromptOption]
    created_at: float
    expires_at: float
    undelivered_reply: str | None = Field(
        None, description="An earlier reply to this question, which has not reached the student."
    )


class PromptAnswer(BaseModel):
    """Either `option` or `text`."""

    model_config = ConfigDict(extra="forbid")

    option: int | None = Field(None, ge=0, le=100)
    text: str = Field("", max_length=MAX_TEXT, description="A reply, or feedback on a plan.")
    keep: bool = Field(False, description="Save a reply to the class's materials too.")


class PromptAnswered(BaseModel):
    outcome: Outcome = Field(description="`pending`: accepted, and still being carried out.")
    replies: list[dict[str, Any]] = Field([], description="What followed in the web classroom.")
    delivery: Progress | None = Field(None, description=follow_delivery.MEANING)


@router.get("")
async def list_prompts(
    app: App, viewer: Bearer, window: Paging, class_id: ClassFilter = None
) -> Page[OpenPrompt]:
    """The open prompts for your classes' tutors, oldest first."""
    wanted = [viewer.require(class_id).id] if class_id else viewer.class_ids

    def load(sql: Connection) -> Page[OpenPrompt]:
        cards = decisions.open_cards(sql, wanted, app.services.clock.now())
        shown = window.of(cards)
        plans = {each.card.id: each for each in triage.sort(sql, shown, app.services.clock.now())}
        items = [_shown(sql, card, plans.get(card.id)) for card in shown]
        return Page(items=items, total=len(cards))

    return await app.services.database.read(load)


@router.post("/{prompt_id}/answer", responses=problems(400, 409))
async def answer_prompt(
    request: Request, app: App, viewer: Bearer, prompt_id: str, answer: PromptAnswer
) -> PromptAnswered:
    """Answer a tutors' prompt, or one in your web classroom. The first answer wins.

    A reply is `done` once the student has it. If the platform refuses it, the question stays open.
    """
    read = app.services.database.read
    stored = await read(interrupts.get, clean(prompt_id))
    ours = stored and is_card(stored.prompt) and stored.class_id in viewer.class_ids
    if not stored or not (ours or stored.origin["chat"]["platform"] == sandbox.PLATFORM):
        raise HTTPException(404, "There is no such prompt.")
    if (answer.option is None) == (not answer.text):
        raise HTTPException(422, "Send either `option` or `text`.")
    if stored.origin["chat"]["platform"] == sandbox.PLATFORM and not (ours and answer.text):
        result = await sandbox.press(app, viewer, stored, answer.option, answer.text)
        if result["status"] not in ("done", "pending"):
            raise HTTPException(409, "That could not be carried out. Please try again.")
        return PromptAnswered(outcome=result["status"], replies=result["replies"])
    version = await read(versions.on_card, stored.id)
    chosen = {each.option: each.value for each in _options(stored)}.get(answer.option or 0)
    if answer.option is not None and chosen is None:
        raise HTTPException(422, "That option is not on offer here. Send `text` to write back.")
    delivery: Progress | None
    if "about" in stored.prompt:
        outcome, delivery = await decisions.reply_and_follow(
            request, app, viewer, stored.id, answer.text, answer.keep
        )
    elif version is None:
        raise HTTPException(409, "That card has been replaced, so nothing changed.")
    else:
        action = "feedback" if answer.text else chosen
        decision = Decision.model_validate(
            {"action": action, "version": version.version, "feedback": answer.text}
        )
        outcome = await decisions.decide(request, app, viewer, version.plan_id, decision)
        delivery = (await plan_case.case(app, viewer, version.plan_id)).delivery
    return PromptAnswered(outcome=outcome, delivery=delivery)


def _options(card: StoredPrompt) -> list[PromptOption]:
    return [
        PromptOption(option=index, value=value, label=label)
        for index, (value, label) in enumerate(card.prompt["options"])
        if value in _VERDICTS
    ]


def _shown(sql: Connection, card: StoredPrompt, plan: WaitingPlan | None) -> OpenPrompt:
    version = plan.version if plan else versions.on_card(sql, card.id)
    return OpenPrompt(
        id=card.id,
        kind="question" if "about" in card.prompt else "plan",
        class_id=card.class_id,
        student_id=card.owner_id,
        plan_id=version.plan_id if version else None,
        version=version.version if version else None,
        routine=plan is not None and not plan.reasons,
        reasons=plan.reasons if plan else [],
        text=plain(card.prompt["text"]),
        options=_options(card),
        created_at=card.created_at,
        expires_at=card.expires_at,
        undelivered_reply=card.prompt.get("about", {}).get("text"),
    )
