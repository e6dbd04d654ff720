"""Records a day that a student reported on in their own words."""

from graph.daily import agenda
from graph.daily.today import record_day
from graph.state import State
from graph.turn import Run


async def check_in(state: State, runtime: Run) -> None:
    turn = runtime.context
    live = await turn.services.database.read(agenda.load, turn.student.id, state["day"])
    # An excused day is kept as a paused one: it breaks no streak, and its work comes again.
    outcome = "paused" if state["text"] == "excused" else state["text"]
    lines = [record_day(turn, each, outcome) for each in live if each.saved.id in state["plan_ids"]]
    turn.say("\n".join(dict.fromkeys(lines)) or turn.texts("push_plan_over"))


NODES = (check_in,)
