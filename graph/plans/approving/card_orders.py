"""A tutor's typed orders about waiting plans, where code can read all of the message."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

from langgraph.types import Command

from graph.actions.arguments import Refusal
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.actions import answering
from graph.interrupts.console_replies import FEEDBACK
from graph.interrupts.options import CONFIRM, CONFIRM_SOME
from graph.interrupts.prompt import new_prompt
from graph.plans.approving import batch, card_names, pending, waiting_list
from graph.plans.approving.batch import MAX_AT_ONCE, Verdict
from graph.plans.approving.card_names import ALL, ROUTINE
from graph.plans.approving.triage import WaitingPlan
from graph.state import CommonState
from memory.messaging import interrupts

MAX_ORDER = 4000
ASK_SECONDS = 3600
TAG = re.compile(r"#[a-z0-9]{4}(?![a-z0-9])", re.I)
# The numbers are those of a card's options.
_VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(("approve", "批准", "1"), "approve"),
    **dict.fromkeys(("reject", "拒绝", "驳回", "3"), "reject"),
}
_VERB = re.compile(r"(\bapprove\b|\breject\b|批准|拒绝|驳回)", re.I)
_ALL_FIRST = re.compile(r"(?:全部|全都|所有|都|全)(?:的?计划)?都?(批准|拒绝|驳回)")
_WORDS_FOR = {
    ALL: re.compile(r"(?:them )?all(?: of them| the| waiting)*|everything|全部|所有的?", re.I),
    ROUTINE: re.compile(r"(?:all )?(?:the )?routine(?: ones)?|(?:全部|所有)?常规的?", re.I),
}
_PLAN = re.compile(
    r"^(?:the )?plans? (?:of|for|from) |(?:['’]s)?(?: plans?)?$|的?(?:学习)?计划$", re.I
)
_BETWEEN = re.compile(r"[,;、。&]|\band\b|(?=#)", re.I)
_POLITE = re.compile(r"^(?:please |请)|(?:,? please|吧)$", re.I)
_TRIM = " .!。,;"


class OrderState(CommonState, total=False):
    # The first state of each flow that the words start if they are not feedback.
    otherwise: list[Any]


def read(text: str) -> list[tuple[Verdict, str]]:
    """Each verdict with the words that follow it. Empty unless the text starts as an order."""
    if len(text) > MAX_ORDER:
        return []
    text = " ".join(unicodedata.normalize("NFKC", text).split()).strip(_TRIM)
    text = _POLITE.sub("", text)
    if whole := _ALL_FIRST.fullmatch(text):
        return [(_VERDICTS[whole[1]], ALL)]
    if (tags := TAG.findall(text)) and (verb := TAG.sub("", text).strip(_TRIM + "、")) in _VERDICTS:
        return [(_VERDICTS[verb], " ".join(tags))]
    before, *parts = _VERB.split(text)
    orders = [
        (_VERDICTS[verb.casefold()], words.strip(_TRIM))
        for verb, words in zip(parts[::2], parts[1::2], strict=True)
    ]
    return orders if not before and all(words for _, words in orders) else []


def by_tags(text: str) -> bool:
    """Whether it is an order that names plans by their tags alone."""
    orders = read(text)
    return bool(orders) and all(TAG.fullmatch(n) for _, words in orders for n in _names(words, ()))


async def started_by(turn: Turn, text: str) -> CommonState | None:
    """The flow for a tutor's order. One that names no plan gets the list of them."""
    if turn.taught and _VERB.fullmatch(text.strip(_TRIM)):
        return CommonState(flow="pending", text="", intent="planning")
    if turn.taught and await _is_order(turn, text):
        return CommonState(flow="card_order", text=text, intent="planning")
    return None


async def _is_order(turn: Turn, text: str) -> bool:
    """Whether the text is about waiting plans, as "reject the null hypothesis" is not."""
    if not (orders := read(text)):
        return False
    verdict, words = orders[0]
    if verdict == "approve" or re.search(r"\bplans?\b|计划|#", words, re.I):
        return True
    plans = await card_names.waiting_for(turn)
    return any(card_names.exactly(name, plans) for name in _names(words, plans))


def _names(words: str, plans: Sequence[WaitingPlan]) -> list[str]:
    """A joining word or a space parts two names, unless it is within a student's own."""
    if card_names.exactly(whole := _bare(words), plans):
        return [whole]
    names = []
    for piece in filter(None, map(_bare, _BETWEEN.split(words))):
        parts = list(filter(None, map(_bare, re.split(r"[和与跟 ]", piece))))
        parted = all(card_names.exactly(part, plans) for part in parts) or not piece.isascii()
        names += parts if parted and not card_names.exactly(piece, plans) else [piece]
    return names


def _bare(words: str) -> str:
    name = _PLAN.sub("", words.strip(_TRIM)).strip()
    return next((word for word, said in _WORDS_FOR.items() if said.fullmatch(name)), name)


async def card_order(state: CommonState, runtime: Run) -> pending.Ask:
    """A tag is as good as a press. So is a name, for a routine plan that has had one version."""
    turn = runtime.context
    if verb := _VERB.search(state["text"]):
        # The names in it say nothing of its language.
        turn.language = "en" if verb[0].isascii() else "zh"
    texts, turn.log.unlogged = turn.texts, True
    plans, tags_only = await card_names.waiting_for(turn), by_tags(state["text"])
    chosen: dict[Verdict, dict[str, WaitingPlan]] = {"approve": {}, "reject": {}}
    unclear, sure = [], True
    for verdict, words in read(state["text"]):
        for name in _names(words, plans):
            try:
                found = card_names.meant(turn, name, plans, partly=True)
            except Refusal as refusal:
                unclear.append(refusal.args[0])
                continue
            chosen[verdict] |= {each.card.id: each for each in found}
            plain = all(not each.reasons and each.version.version == 1 for each in found)
            exact = name not in (ALL, ROUTINE) and card_names.exactly(name, plans) == found
            sure &= exact and plain and verdict == "approve"
    both = chosen["approve"].keys() & chosen["reject"].keys()
    lists = {verdict: list(each.values())[:MAX_AT_ONCE] for verdict, each in chosen.items() if each}
    picks = [pick for verdict, own in lists.items() for pick in waiting_list.picks(own, verdict)]
    if both or not picks or (unclear and not tags_only):
        why = [texts("order_twice")] if both else unclear or [texts("order_none")]
        turn.say("\n".join([*why[: pending.MAX_RESENT], texts("change_nothing")]))
    elif tags_only or sure:
        turn.replies.preface += unclear[: pending.MAX_RESENT]
        turn.later.append(batch.start(picks))
    else:
        offers = [(CONFIRM, texts.plain("confirm_action"), picks)]
        routine = [each for each in lists.get("approve", []) if not each.reasons]
        if "reject" not in lists and 0 < len(routine) < len(picks):
            label = texts.plain("approve_only_routine", count=len(routine))
            offers.append((CONFIRM_SOME, label, waiting_list.picks(routine, "approve")))
        asked = [waiting_list.about_to(turn, own, verdict) for verdict, own in lists.items()]
        return pending.confirming(turn, "\n\n".join([*asked, texts("order_confirm")]), offers)
    return Command(goto="__end__")


async def as_feedback(turn: Turn, text: str, otherwise: list[CommonState]) -> list[CommonState]:
    """`otherwise`, unless the words come straight after a card. The tutor is then asked."""
    card = await turn.services.database.read(waiting.card_in_view, turn) if turn.taught else None
    if card is None:
        return otherwise
    ask = OrderState(flow="offer_feedback", text=text, prompt_id=card.id, intent="planning")
    ask["otherwise"] = otherwise
    return [ask]


async def say_if_unread(turn: Turn, text: str, *, has_meaning: bool) -> bool:
    """While plans wait, a tutor's unclear words may be a verdict, so say that none was taken.

    Words that do have a likely meaning count only if they name a student whose plan waits.
    """
    plans = await card_names.waiting_for(turn) if turn.taught else []
    names = (waiting_list.whose(turn.texts, each.card) for each in plans)
    if not plans or (has_meaning and not any(len(n) > 1 and n in text for n in names)):
        return False
    turn.say(turn.texts("unread_order", count=len(plans)))
    return True


async def offer_feedback(state: OrderState, runtime: Run) -> Command[Literal["await_is_feedback"]]:
    turn, texts = runtime.context, runtime.context.texts
    turn.log.unlogged = True
    card = await turn.services.database.read(interrupts.get, state["prompt_id"])
    question = texts("is_it_feedback", name=waiting_list.whose(texts, card) if card else "…")
    options = [texts.option("is_feedback"), texts.option("not_feedback")]
    prompt = new_prompt(turn, question, options, lasts=ASK_SECONDS)
    return Command(goto="await_is_feedback", update=OrderState(prompt=prompt))


async def take_is_feedback(state: OrderState, runtime: Run) -> None:
    turn = runtime.context
    if state["answer"]["value"] == "is_feedback":
        turn.later.append(answering(turn, state["prompt_id"], FEEDBACK, state["text"]))
    else:
        turn.later += state["otherwise"]


FLOW = Flow(
    nodes={
        "card_order": card_order,
        "offer_feedback": offer_feedback,
        "take_is_feedback": take_is_feedback,
    },
    pauses={"await_is_feedback": "take_is_feedback"},
    state=OrderState,
)
