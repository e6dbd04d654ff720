"""Finds the waiting plans that a tutor means by a tag, a name, "all" or "routine"."""

import re
from collections.abc import Sequence

from graph.actions.arguments import Refusal, tagged
from graph.context.turn import Turn
from graph.interrupts import waiting
from graph.plans.approving import triage, waiting_list
from graph.plans.approving.triage import WaitingPlan
from graph.roster import student_names
from graph.texts import shorten

ALL, ROUTINE = "all", "routine"
_CLASS = ("class", "theclass", "wholeclass", "thewholeclass", "全班", "班级")


async def waiting_for(turn: Turn) -> list[WaitingPlan]:
    """The plans that the sender may decide, and that may be shown in this chat."""
    services = turn.services
    return await services.database.read(
        lambda sql: triage.sort(
            sql, waiting.to_decide(sql, services, turn.student, turn.chat).here, turn.now
        )
    )


def exactly(name: str, plans: Sequence[WaitingPlan]) -> list[WaitingPlan]:
    """The plans with that tag, or of every student with just that name."""
    wanted = student_names.folded(name)
    if wanted in (ALL, ROUTINE):
        return [each for each in plans if wanted == ALL or not each.reasons]
    if wanted in _CLASS:
        return [each for each in plans if each.for_class]
    by_name = [each for each in plans if wanted in map(student_names.folded, _names(each))]
    return by_name or [each for each in plans if tagged(name, each.card.id)]


def meant(
    turn: Turn, name: str, plans: Sequence[WaitingPlan], *, partly: bool
) -> list[WaitingPlan]:
    """The one plan that `name` means, or all that "all" or "routine" does. Else raises `Refusal`.

    With `partly`, a whole word of one student's name will do, as a confirmation is to follow.
    """
    texts, found = turn.texts, exactly(name, plans)
    if student_names.folded(name) in (ALL, ROUTINE):
        return found
    if partly and not found and name.strip():
        word = re.compile(rf"(?<![a-z0-9]){re.escape(name.strip())}(?![a-z0-9])", re.I)
        found = [each for each in plans if any(map(word.search, _names(each)))]
    if len(found) == 1:
        return found
    alike = student_names.named(name, {each.card.id: _names(each)[0] for each in plans}).maybe
    if maybe := found or [each for each in plans if each.card.id in alike]:
        offered = waiting_list.lines(turn, maybe)
        example = maybe[0].card.id[:4]
        raise Refusal(texts("card_which", name=shorten(name, 40), plans=offered, tag=example))
    key = "card_no_match" if turn.chat.private else "card_no_match_here"
    raise Refusal(texts(key, tag=shorten(name, 40)))


def _names(plan: WaitingPlan) -> list[str]:
    """The student's real name, if the class has a list, and the one on the card."""
    shown = "" if plan.for_class else str(plan.card.origin["sender"]["name"])
    return [plan.real_name or shown, shown]
