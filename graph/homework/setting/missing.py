"""Tells a tutor, in private, what is open and who has not handed it in."""

from collections.abc import Sequence

from graph.context.turn import Run, Turn
from graph.daily.work_due import deadline
from graph.flow import Flow
from graph.homework.setting import finding, preview
from graph.homework.setting.drafts import SettingState
from graph.practice.question_text import literal
from graph.roster import which
from graph.texts import Texts, shorten
from memory.people import students
from memory.people.roster import Class
from schedules.assignments import assignment_store, collecting
from schedules.assignments.collecting import Collected

NODE = "missing_work"
# Of assignments, and of the names in all their lists.
MAX_SHOWN, MAX_NAMES = 18, 180


async def missing(state: SettingState, runtime: Run) -> None:
    turn, texts, read = (
        runtime.context,
        runtime.context.texts,
        runtime.context.services.database.read,
    )
    if not (groups := {group.id: group for group in which.taught(turn, state)}):
        turn.say(texts("assign_tutors_only"))
        return
    words, lines = state.get("text", ""), list[str]()
    if ids := state.get("work_ids"):
        several = [w for w in await read(assignment_store.get_all, ids) if w.class_id in groups]
    elif not (several := await read(finding.named, [*groups.values()], words, turn.now)) and words:
        several = await read(finding.named, [*groups.values()], "", turn.now)
        lines.append(texts("assign_no_match", words=shorten(words, 40)))
    if not several:
        turn.say(f"{texts('assign_none_open')}\n{texts('assign_example')}")
        return
    if which.moved_to_private(turn, state, NODE):
        return
    turn.log.unlogged = True
    collected = await read(collecting.of, several[-MAX_SHOWN:], turn.services.tutors)
    most = MAX_NAMES // len(collected)
    lines += [_block(turn, each, groups[each.assignment.class_id], most) for each in collected]
    if len(several) > MAX_SHOWN:
        lines.append(texts("assign_older", count=len(several) - MAX_SHOWN))
    turn.say("\n\n".join([*lines, texts("assign_commands")]))


def _block(turn: Turn, found: Collected, group: Class, most: int) -> str:
    texts, work = turn.texts, found.assignment
    where, due = preview.class_names(texts, [group]), deadline(texts, work.due_at, turn.zone)
    state = "closed" if work.status != "open" else "open" if turn.now < work.due_at else "overdue"
    lines: list[str] = [
        texts("assign_named", title=literal(work.title), groups=where, due=due),
        texts(f"assign_count_{state}", handed=found.handed, size=found.size),
    ]
    lists = {
        "missing": found.missing,
        "late": found.late,
        "excused": found.excused,
        "unmatched": found.no_account,
    }
    labels = students.labels([*found.on_time, *(one for own in lists.values() for one in own)])
    for name, own in lists.items():
        if own:
            names = _names(texts, [labels[each.key] for each in own], most)
            lines.append(texts(f"assign_list_{name}", count=len(own), names=names))
    return "\n".join(lines)


def _names(texts: Texts, names: Sequence[str], most: int) -> str:
    shown = texts.series(shorten(name, 40) for name in names[:most])
    more = len(names) - most
    return texts.plain("assign_more_names", names=shown, count=more) if more > 0 else shown


FLOW = Flow(nodes={NODE: missing}, state=SettingState)
