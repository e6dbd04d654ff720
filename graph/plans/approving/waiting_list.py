"""Words a list of waiting plans, with the reasons why some are worth a look."""

from collections.abc import Sequence

from graph.context.turn import Turn
from graph.documents import plan_summary
from graph.plans.approving import triage
from graph.plans.approving.batch import Pick, Verdict
from graph.plans.approving.batch_news import MAX_NAME, MAX_NAMES, names
from graph.plans.approving.triage import WaitingPlan
from graph.texts import Markdown, Texts, shorten
from memory.messaging.interrupts import StoredPrompt

MAX_LINES = 10


def picks(plans: Sequence[WaitingPlan], verdict: Verdict) -> list[Pick]:
    return [Pick(each.version.plan_id, each.version.version, verdict) for each in plans]


def whose(texts: Texts, card: StoredPrompt) -> str:
    if "about" not in card.prompt and plan_summary.is_for_class(card.prompt):
        return texts.plain("whole_class")
    return shorten(card.origin["sender"]["name"], MAX_NAME)


def _name(texts: Texts, plan: WaitingPlan) -> str:
    return shorten(plan.real_name, MAX_NAME) or whose(texts, plan.card)


def why(turn: Turn, plan: WaitingPlan) -> str:
    """A group is not told that a student is behind."""
    shown = [each for each in plan.reasons if turn.chat.private or each != "behind"]
    return triage.worded(turn.texts, shown) or turn.texts.plain("look_in_private")


def line(turn: Turn, plan: WaitingPlan) -> Markdown:
    texts = turn.texts
    subjects = shorten(texts.series(plan.version.plan["subjects"]), 30)
    about = texts("waiting_line", name=_name(texts, plan), tag=plan.card.id[:4], what=subjects)
    return texts("waiting_why", line=about, why=why(turn, plan)) if plan.reasons else about


def lines(turn: Turn, plans: Sequence[WaitingPlan], limit: int = MAX_LINES) -> Markdown:
    shown = [line(turn, each) for each in plans[:limit]]
    if len(plans) > limit:
        shown.append(turn.texts("waiting_more", count=len(plans) - limit))
    return Markdown("\n".join(f"- {each}" for each in shown))


def sorted_out(turn: Turn, plans: Sequence[WaitingPlan], *, whole: bool = False) -> Markdown:
    """Those worth a look, a line each, and then the routine ones, which many share."""
    texts, blocks = turn.texts, []
    limit = len(plans) if whole else MAX_LINES
    if look := [each for each in plans if each.reasons]:
        blocks.append(texts("waiting_look", count=len(look), plans=lines(turn, look, limit)))
    if routine := [each for each in plans if not each.reasons]:
        tagged = [f"{_name(texts, each)} #{each.card.id[:4]}" for each in routine]
        listed = lines(turn, routine, limit) if len(routine) <= limit else None
        together = listed or names(texts, tagged, MAX_NAMES)
        blocks.append(texts("waiting_routine", count=len(routine), plans=together))
    return Markdown("\n\n".join(blocks))


def about_to(turn: Turn, plans: Sequence[WaitingPlan], verdict: Verdict) -> Markdown:
    """What a confirmation says will happen."""
    if len(plans) == 1:
        return turn.texts(f"about_to_{verdict}_one", plan=line(turn, plans[0]))
    return turn.texts(f"about_to_{verdict}", count=len(plans), plans=sorted_out(turn, plans))
