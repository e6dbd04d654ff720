"""/pending: one list of the plans and questions that wait for a tutor, and the cards behind it."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from langgraph.types import Command

from adapters.messages import Outgoing
from graph.actions.arguments import Refusal, tagged
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.options import CONFIRM_SOME, choices
from graph.interrupts.prompt import new_prompt
from graph.plans.approving import batch, card_names, triage, waiting_list
from graph.plans.approving.batch import MAX_AT_ONCE, Pick
from graph.plans.approving.card import calendar
from graph.plans.approving.triage import WaitingPlan
from graph.state import CommonState
from graph.texts import Markdown, Texts, shorten
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt

MAX_RESENT = 10
MAX_BUTTONS = 4
MAX_QUESTIONS = 5
# After this long, a stray "1" or "Confirm" is unlikely to be meant for the list.
LIST_SECONDS = 3600
LIST_ALL, QUESTIONS = "list_all", "show_questions"

Ask = Command[Literal["await_batch", "__end__"]]


class PendingState(CommonState, total=False):
    # By an option's value, the decisions that it makes.
    offers: dict[str, list[list[Any]]]


async def pending(state: PendingState, runtime: Run) -> Ask:
    turn, texts, services = runtime.context, runtime.context.texts, runtime.context.services
    read, who = services.database.read, (services, turn.student, turn.chat)
    if not (class_ids := await read(waiting.run_by, *who)):
        turn.say(texts("pending_tutors_only"))
        return Command(goto="__end__")
    cards, hidden = await read(waiting.to_decide, *who)
    plans = await read(triage.sort, cards, turn.now)
    questions = [card for card in cards if "about" in card.prompt]
    count = len(plans) + len(questions) + hidden
    lines = [texts("pending_count" if count else "pending_none", count=count)]
    lines += [texts("pending_private", count=hidden)] if hidden else []
    lines += _claimed(turn, await read(interrupts.claimed_in, class_ids, turn.now))
    if wanted := state.get("text", "").strip():
        await _show(turn, wanted, plans, questions)
    elif not plans or len(plans) + len(questions) == 1:
        turn.say("\n".join(lines))
        await _send_cards(turn, plans, questions)
    else:
        return _list(turn, "\n".join(lines), plans, questions)
    return Command(goto="__end__")


def _claimed(turn: Turn, claimed: list[StoredPrompt]) -> list[Markdown]:
    """A question may have been asked in private or by photo, so a group is shown none."""
    return [
        turn.texts(
            "pending_claimed",
            tutor=each.prompt["claimed"]["by_name"],
            name=shorten(each.origin["sender"]["name"], 30),
            question=shorten(each.prompt["claimed"]["question"], 50),
        )
        for each in claimed[:MAX_QUESTIONS]
        if turn.chat.private
    ]


def _list(turn: Turn, heading: str, plans: list[WaitingPlan], questions: list[StoredPrompt]) -> Ask:
    texts = turn.texts
    routine = [each for each in plans if not each.reasons][:MAX_AT_ONCE]
    blocks = [heading, waiting_list.sorted_out(turn, plans), _questions(texts, questions)]
    text = "\n\n".join(filter(None, [*blocks, texts("waiting_how", tag=plans[0].card.id[:4])]))
    if turn.event.sender.anonymous:
        turn.say(text)
        return Command(goto="__end__")
    few = plans if len(plans) <= MAX_BUTTONS else [each for each in plans if each.reasons]
    asides = [
        (f"#{each.card.id}", texts.plain("open_card", name=_label(texts, each, few)))
        for each in few[:MAX_BUTTONS]
    ]
    if questions:
        asides.append((QUESTIONS, texts.plain(QUESTIONS, count=len(questions))))
    asides.append(texts.option(LIST_ALL))
    approve = (
        [(CONFIRM_SOME, texts.plain("approve_routine", count=len(routine)))] if routine else []
    )
    prompt = new_prompt(turn, text, [*approve, *asides], lasts=LIST_SECONDS)
    prompt["asides"] = [value for value, _ in asides]
    offers = {CONFIRM_SOME: batch.start(waiting_list.picks(routine, "approve"))["picks"]}
    return Command(goto="await_batch", update=PendingState(prompt=prompt, offers=offers))


def _label(texts: Texts, plan: WaitingPlan, among: Sequence[WaitingPlan]) -> str:
    name = waiting_list.whose(texts, plan.card)
    shared = sum(waiting_list.whose(texts, each.card) == name for each in among) > 1
    return f"{name} #{plan.card.id[:4]}" if shared else name


def _questions(texts: Texts, cards: list[StoredPrompt], limit: int = MAX_QUESTIONS) -> str:
    lines = [
        texts(
            "waiting_line",
            name=waiting_list.whose(texts, card),
            tag=card.id[:4],
            what=shorten(card.prompt["about"]["question"], 50),
        )
        for card in cards[:limit]
    ]
    lines += [texts("waiting_more", count=len(cards) - limit)] if len(cards) > limit else []
    listed = Markdown("\n".join(f"- {line}" for line in lines))
    return texts("waiting_questions", count=len(cards), questions=listed) if cards else ""


async def _show(
    turn: Turn, wanted: str, plans: list[WaitingPlan], questions: list[StoredPrompt]
) -> None:
    """`wanted` is the value of one of the list's options, some tags, or a name."""
    if wanted == LIST_ALL:
        blocks = [
            waiting_list.sorted_out(turn, plans, whole=True),
            _questions(turn.texts, questions, len(questions)),
        ]
        turn.say("\n\n".join(filter(None, blocks)) or turn.texts("pending_none"))
    elif wanted == QUESTIONS:
        await _send_cards(turn, [], questions)
        if not questions:
            turn.say(turn.texts("already_answered"))
    else:
        for name in re.findall(r"#\w+", wanted)[:MAX_RESENT] or [wanted]:
            asked = [card for card in questions if tagged(name, card.id)]
            try:
                found = [] if asked else card_names.meant(turn, name, plans, partly=True)
                await _send_cards(turn, found, asked)
            except Refusal as refusal:
                turn.say(refusal.args[0])


async def _send_cards(turn: Turn, plans: list[WaitingPlan], questions: list[StoredPrompt]) -> None:
    if max(len(plans), len(questions)) > MAX_RESENT:
        turn.say(turn.texts("pending_oldest", count=MAX_RESENT))
    for each in plans[:MAX_RESENT]:
        prompt, why = each.card.prompt, waiting_list.why(turn, each)
        note = turn.texts("card_look", why=why) if each.reasons else turn.texts("card_routine")
        picture = await calendar(each.version.plan, Texts(prompt["language"]))
        text = prompt["text"] if note in prompt["text"] else f"{prompt['text']}\n{note}"
        turn.send(Outgoing(turn.chat, text, choices=choices(each.card), files=(picture,)))
    for card in questions[:MAX_RESENT]:
        turn.send(Outgoing(turn.chat, card.prompt["text"], choices=choices(card)))


def confirming(turn: Turn, text: str, offers: Sequence[tuple[str, str, list[Pick]]]) -> Ask:
    """Ask before deciding. Each offer is an option's value and label, and what it decides."""
    options = [(value, label) for value, label, _ in offers]
    prompt = new_prompt(turn, text, [*options, turn.texts.option("cancel")], lasts=LIST_SECONDS)
    held = {value: batch.start(picks)["picks"] for value, _, picks in offers}
    return Command(goto="await_batch", update=PendingState(prompt=prompt, offers=held))


async def take_batch(state: PendingState, runtime: Run) -> None:
    turn, value = runtime.context, state["answer"]["value"]
    if value in state["offers"]:
        turn.later.append(batch.start([Pick(*each) for each in state["offers"][value]]))
    elif value == "cancel":
        turn.say(turn.texts("not_confirmed"))
    else:
        turn.later.append(CommonState(flow="pending", text=value))


FLOW = Flow(
    nodes={"pending": pending, "take_batch": take_batch},
    pauses={"await_batch": "take_batch"},
    state=PendingState,
)
