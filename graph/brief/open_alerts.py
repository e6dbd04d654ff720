"""Shows a tutor, in private, the alerts and weak signals that nobody has marked as seen."""

from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from graph.brief import gather
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.state import CommonState
from graph.texts import moment, shorten
from memory.learner import alerts, weak_signals
from memory.learner.alerts import Alert
from memory.learner.weak_signals import Summary

MAX_ALERTS = 10
MAX_QUOTED = 300


class AlertsState(CommonState, total=False):
    # What was shown, and when. Whatever has come since stays open.
    alert_ids: list[str]
    alerts_shown_at: float


async def open_alerts(
    state: AlertsState, runtime: Run
) -> Command[Literal["await_seen", "__end__"]]:
    turn, texts = runtime.context, runtime.context.texts
    read, turn.log.unlogged = turn.services.database.read, True
    classes = {each.id: each for each in await read(gather.classes_of, turn.services, turn.student)}
    raised = await read(alerts.open_in, classes)
    shown, weak = raised[:MAX_ALERTS], await read(weak_signals.open_in, classes, turn.now)
    if not (shown or weak):
        turn.say(texts("alerts_none"))
        return Command(goto="__end__")
    names = await read(gather.names_of, [*shown, *weak], turn.services.tutors)

    def who(each: Alert | Summary, at: float) -> str:
        name, group = names[each.class_id, each.person_id], classes[each.class_id]
        where = {"id": each.person_id, "group": group.title or group.id}
        return texts("alerts_who", name=name, **where, time=moment(at, turn.zone)[:16])

    blocks = [
        f"⚠️ {who(each, each.created_at)}\n"
        + texts("alerts_words", text=shorten(each.text, MAX_QUOTED))
        for each in shown
    ]
    if len(raised) > len(shown):
        blocks.append(texts("waiting_more", count=len(raised) - len(shown)))
    if weak:
        signals = (f"- {who(each, each.latest_at)}" for each in weak)
        blocks.append("\n".join([texts("alerts_weak"), *signals]))
    prompt = new_prompt(turn, "\n\n".join(blocks), [texts.option("mark_seen")])
    # An optional prompt is left out of what the model is told, and so are the students' words.
    prompt["brief_of"], prompt["optional"] = list(classes), True
    update = AlertsState(prompt=prompt, alerts_shown_at=turn.now)
    update["alert_ids"] = [each.id for each in shown]
    return Command(goto="await_seen", update=update)


async def take_seen(state: AlertsState, runtime: Run) -> None:
    turn = runtime.context
    classes = await turn.services.database.read(gather.classes_of, turn.services, turn.student)
    turn.write(_mark_seen, turn, state, [each.id for each in classes])
    turn.say(turn.texts("alerts_seen") if classes else turn.texts("tutors_only"))


def _mark_seen(sql: Connection, turn: Turn, state: AlertsState, class_ids: list[str]) -> None:
    for alert_id in state["alert_ids"]:
        alerts.mark_seen(sql, alert_id, class_ids, turn.student.id, turn.now)
    for each in weak_signals.open_in(sql, class_ids, turn.now):
        weak_signals.clear(sql, each.class_id, each.person_id, state["alerts_shown_at"], turn.now)


FLOW = Flow(
    nodes={"open_alerts": open_alerts, "take_seen": take_seen},
    pauses={"await_seen": "take_seen"},
    state=AlertsState,
)
