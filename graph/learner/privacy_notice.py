"""The privacy notice: a short one on first use, and the full one for /privacy."""

from sqlalchemy import Connection

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.state import CommonState
from graph.texts import Markdown
from memory.people import roster


def on_first_use(turn: Turn) -> None:
    if turn.student.options.get("told") or turn.event.sender.anonymous:
        return
    kept = _kept(turn, turn.services.retention_days)
    notice = turn.texts("first_use", kept=kept, providers=_providers(turn))
    turn.replies.notes.append(notice)

    def record(sql: Connection) -> None:
        # The turn may have said nothing in this chat, or have turned out to be a crisis.
        if any(notice in text for text in turn.replies.sent):
            roster.change_own_options(sql, turn.student.id, {"told": True})

    turn.write(record)


def in_full(turn: Turn) -> Markdown:
    work, files = turn.services.work_days, turn.services.work_file_days
    return turn.texts(
        "privacy_text",
        kept=_kept(turn, turn.services.retention_days),
        work_kept=_kept(turn, work),
        files_kept=_kept(turn, min(files or work, work or files)),
        providers=_providers(turn),
    )


def _kept(turn: Turn, days: int) -> Markdown:
    return turn.texts("kept_days" if days else "kept_until_forgotten", days=days)


def _providers(turn: Turn) -> Markdown:
    hosts = turn.services.providers
    return turn.texts(
        "providers_named" if hosts else "providers_none", hosts=turn.texts.series(hosts)
    )


async def privacy(state: CommonState, runtime: Run) -> None:
    runtime.context.say(in_full(runtime.context))


FLOW = Flow(nodes={"privacy": privacy})
