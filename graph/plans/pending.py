"""/pending: the plans and questions that wait for a tutor."""

from adapters.messages import Chat, Outgoing
from graph.context.turn import Run
from graph.context.visibility import may_show
from graph.flow import Flow
from graph.interrupts.options import choices, may_answer
from graph.plans.card import calendar
from graph.plans.state import PlanState
from graph.texts import Texts
from memory.messaging import interrupts
from memory.people import roster
from schedules.study_plans import versions

MAX_RESENT = 10


async def pending(state: PlanState, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    known = await services.database.read(roster.all_classes)
    taught = [
        group.id
        for group in known
        if services.approves(turn.student, group.id)
        and (turn.chat.key == group.id if group.guest else may_show(turn.chat, group.id))
    ]
    if not taught:
        turn.say(turn.texts("pending_tutors_only"))
        return
    waiting = await services.database.read(interrupts.open_in_classes, taught)
    waiting = [card for card in waiting if may_answer(services, turn.student, card)]
    showable = [card for card in waiting if may_show(turn.chat, Chat(**card.origin["chat"]).key)]
    lines = [turn.texts("pending_count" if waiting else "pending_none", count=len(waiting))]
    if len(showable) < len(waiting):
        lines.append(turn.texts("pending_private", count=len(waiting) - len(showable)))
    if len(showable) > MAX_RESENT:
        lines.append(turn.texts("pending_oldest", count=MAX_RESENT))
    turn.say("\n".join(lines))
    for card in showable[:MAX_RESENT]:
        shown = await services.database.read(versions.on_card, card.id)
        files = (await calendar(shown.plan, Texts(card.prompt["language"])),) if shown else ()
        turn.send(Outgoing(turn.chat, card.prompt["text"], choices=choices(card), files=files))


FLOW = Flow(nodes={"pending": pending}, state=PlanState)
