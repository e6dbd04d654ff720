"""Lets a tutor choose when their brief comes, or switch it off."""

from graph.actions.arguments import Refusal
from graph.actions.declaration import Step, Words
from graph.context.turn import Turn
from graph.general.settings import SWITCH
from graph.state import CommonState
from graph.texts import Markdown, shorten
from schedules.parsing.short_answers import read_time_of_day
from schedules.timers import daily_brief


def read(words: str) -> str | None:
    """The time as HH:MM, "" for never, or None if the words say neither."""
    if (switch := SWITCH.get(words.strip().lower())) is not None:
        return daily_brief.USUAL_TIME if switch else ""
    return read_time_of_day(words)


async def prepare(turn: Turn, words: Words) -> list[Step]:
    state = CommonState(flow="brief", text=words.text)
    if not words.text:
        return [Step(state)]
    if (time := read(words.text)) is None:
        raise Refusal(_how(turn, words.text))
    return [Step(state, turn.texts("brief_will_come" if time else "brief_will_stop", time=time))]


def change(turn: Turn, words: str) -> None:
    if (time := read(words)) is None:
        turn.say(_how(turn, words))
        return
    turn.write(daily_brief.set_time, turn.student.id, time, turn.services.tutors, turn.now)
    turn.say(turn.texts("brief_set" if time else "brief_off", time=time, zone=turn.zone))


def _how(turn: Turn, words: str) -> Markdown:
    return turn.texts("brief_how", text=shorten(words, 40))
