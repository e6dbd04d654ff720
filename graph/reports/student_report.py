"""How one student is doing, or a draft for their parent. Only a tutor gets it, in private."""

from urllib.parse import quote

from adapters.messages import Outgoing, escape
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.reports import facts, writing
from graph.roster import pupils, which
from graph.roster.pupils import Pupil
from graph.roster.student_names import folded
from graph.state import CommonState
from graph.texts import Markdown, shorten
from memory.people.roster import Class
from schedules.progress import student_record
from schedules.progress.plan_progress import CREDIT
from schedules.progress.student_record import Record
from schedules.timers.push_policy import local_day

NODE = "student_report"
MAX_DAYS = 7


class ReportState(CommonState, total=False):
    """`text` is the student's name, number or key."""

    for_parent: bool
    # The words that name one of the tutor's classes.
    report_classes: str
    # What the tutor said, which may hold wishes for the draft.
    report_wishes: str
    only_check_ins: bool


async def student_report(state: ReportState, runtime: Run) -> None:
    turn = runtime.context
    groups = which.taught(turn, state)
    if not groups:
        turn.say(turn.texts("report_tutors_only"))
        return
    turn.log.unlogged = True
    if not state["text"].strip():
        turn.say(turn.texts("report_of_whom"))
        return
    if which.moved_to_private(turn, state, NODE):
        return
    groups = which.named_classes(groups, state.get("report_classes", "")) or groups
    services = turn.services
    for pupil in await _meant(turn, state, groups):
        for group in (each for each in groups if each.id in pupil.class_ids):
            record = await services.database.read(
                student_record.of, group, pupil.student.key, services.tutors, turn.now
            )
            if record and state.get("for_parent"):
                await _draft(turn, group, record, state.get("report_wishes", ""))
            elif record:
                turn.say(await _summary(turn, group, record))


async def _meant(turn: Turn, state: ReportState, groups: list[Class]) -> list[Pupil]:
    """Part of a name, as in 小王, is enough if it fits one student. The report says whose it is."""
    name = state["text"].strip()
    known = await turn.services.database.read(pupils.of_classes, groups, turn.services.tutors)
    maybe, _ = pupils.meant(known, name)
    part = folded(name).removeprefix("小").removesuffix("同学")
    if len(maybe) == 1 and part in folded(maybe[0].student.name):
        return maybe
    return await which.students(turn, state, NODE, [name], groups)


async def _draft(turn: Turn, group: Class, record: Record, wishes: str) -> None:
    texts = turn.texts
    letter, by_model = await writing.for_parent(
        turn.services, turn.models, texts, group, record, wishes
    )
    key = "letter_by_model" if by_model else "letter_by_code"
    turn.say(texts(key, name=record.standing.name, title=shorten(group.title or group.id, 40)))
    # A message of its own, so that it can be forwarded.
    turn.send(Outgoing(turn.chat, escape(letter)))


async def _summary(turn: Turn, group: Class, record: Record) -> str:
    texts, standing = turn.texts, record.standing
    known = facts.of(texts, group, record)
    missed = [day[5:] for day, went in record.days.items() if went not in CREDIT]
    lines = [line for sentence in known.values() for line in sentence.splitlines()]
    if missed:
        lines.insert(2, texts.plain("report_missed_days", days=texts.series(missed[-MAX_DAYS:])))
    if standing.is_awaited:
        lines.append(texts.plain("report_not_today"))
    if standing.active_at:
        lines.append(
            texts.plain("report_active", day=local_day(standing.active_at, group.timezone))
        )
    heading = texts(
        "report_heading",
        name=standing.name,
        title=shorten(group.title or group.id, 40),
        verdict=texts.plain(f"report_verdict_{standing.verdict}"),
        days=student_record.DAYS,
    )
    page = f"/classes/{quote(group.id, safe=':')}/students/{quote(standing.id, safe=':')}"
    blocks = [
        heading,
        escape(await writing.for_tutor(turn.models, texts, record, known)),
        "\n".join(f"- {escape(line)}" for line in lines),
        "" if known else texts("report_nothing"),
        texts(
            "report_more", name=record.student.name, link=Markdown(turn.services.public_url + page)
        ),
    ]
    return "\n\n".join(filter(None, blocks))


FLOW = Flow(nodes={NODE: student_report}, state=ReportState)
