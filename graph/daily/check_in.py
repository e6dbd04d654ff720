"""Records a day that a student reported on in their own words."""

from graph.context.turn import Run
from graph.daily import agenda
from graph.daily.state import DayState
from graph.daily.today import record_day
from graph.flow import Flow


async def check_in(state: DayState, runtime: Run) -> None:
    turn = runtime.context
    live = await turn.services.database.read(agenda.load, turn.student.id, state["day"])
    # An excused day is stored as paused: it breaks no streak, and its work is rescheduled.
    outcome = "paused" if state["text"] == "excused" else state["text"]
    lines = [record_day(turn, each, outcome) for each in live if each.saved.id in state["plan_ids"]]
    turn.say("\n".join(dict.fromkeys(lines)) or turn.texts("push_plan_over"))


FLOW = Flow(nodes={"check_in": check_in}, state=DayState)
