"""What a student is offered in place of a drill when there is no model."""

from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from schedules.progress import mistake_book


async def without_model(turn: Turn) -> str:
    """That no drill can be led, and what can be done in its place."""
    until = {turn.student.id: mistake_book.day_end(turn.now, turn.zone)}
    due = await turn.services.database.read(mistake_book.count_due, until, visible_scope(turn.chat))
    count = due[turn.student.id]
    instead = turn.texts("drill_review_due" if count else "drill_review_later", count=count)
    return turn.texts("drill_no_model", why=turn.why_no_model, instead=instead)
