"""A quiz of several questions for the whole class, which is set as an assignment."""

from graph.actions.arguments import Refusal
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.setting import drafts, proposing
from graph.homework.setting.drafts import Order, SettingState
from graph.practice import quiz, quiz_request
from graph.practice.state import PracticeState
from graph.texts import shorten
from knowledge import bank
from schedules.parsing.deadline import take_deadline


async def class_test(state: PracticeState, runtime: Run) -> None:
    """Several questions for the whole class. With no deadline given, it is tomorrow night."""
    turn, texts = runtime.context, runtime.context.texts
    due, given = take_deadline(state.get("text", ""), turn.local_now), state.get("quiz")
    wanted = quiz_request.Request(**given, for_class=True) if given else quiz_request.read(due.rest)
    if not turn.taught:
        turn.say(texts("poll_tutors_only"))
        return
    times = [at.timestamp() for at in due.times] or [proposing.tomorrow_night(turn)]
    try:
        order = order_for(
            turn, wanted.topic, quiz.COUNT if wanted.count is None else wanted.count, times
        )
    except Refusal as refusal:
        turn.say(refusal.args[0])
        return
    turn.later.insert(0, SettingState(flow=proposing.NODE, work_orders=[order]))


def order_for(turn: Turn, topic: str, count: int, due: list[float]) -> Order:
    if not 1 <= count <= drafts.MAX_QUESTIONS:
        raise Refusal(turn.texts("assign_count", limit=drafts.MAX_QUESTIONS))
    title = turn.texts.plain("assign_test_on" if topic else "assign_test", topic=shorten(topic, 60))
    subject = topic if bank.subject_named(topic) else ""
    return Order(title=title, due=due, topic=topic, count=count, subject=subject)


FLOW = Flow(nodes={"class_test": class_test}, state=SettingState)
