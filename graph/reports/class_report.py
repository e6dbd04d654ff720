"""/class and the weekly digest, which tutors get only in private."""

from collections import Counter
from collections.abc import Sequence

from adapters.messages import Chat, Outgoing
from graph.context.turn import Run, Turn
from graph.daily import evidence_text
from graph.daily.progress import MAX_TOPICS, subjects_of, tally
from graph.documents import mistake_export
from graph.flow import Flow
from graph.reports import check_ins, requests
from graph.reports.student_report import ReportState
from graph.roster import which
from graph.state import DAY, CommonState
from graph.texts import Texts, moment, shorten
from memory.people import roster, students
from memory.people.roster import Class
from schedules.assignments import assignment_store, collecting
from schedules.progress import mastery, plan_progress
from schedules.progress.mastery import ClassMastery
from schedules.progress.plan_progress import ClassStanding, PlanStanding, Student
from schedules.study_plans import class_plans
from schedules.study_plans.plan_store import LIVE
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import local_day

MAX_NAMED = 40
MAX_WEAK = 6
MAX_MISSED = 3
MAX_WORK = 4
# The most lines in a list, and the most students who are named for being on track.
MAX_LINES = 12
# Several classes with more students than this share one short report, with this many names a list.
MAX_IN_FULL, MAX_NAMED_BRIEFLY = 60, 8


async def class_report(state: ReportState, runtime: Run) -> None:
    """`text` may name classes, or ask for check-ins alone."""
    turn, texts, words = runtime.context, runtime.context.texts, state.get("text", "").strip()
    if not turn.taught:
        turn.say(texts("tutors_command", command="class"))
        return
    only_check_ins = state.get("only_check_ins", False)
    if requests.asks_who_checked_in(words):
        only_check_ins, words = True, ""
    groups = _named_classes(turn, words) if words else turn.taught
    if not groups:
        turn.say(texts("standing_no_such_class", words=shorten(words, 40)))
        return
    standings = [(group, await _standing(turn, group)) for group in groups]
    if only_check_ins:
        blocks = []
        for group, found in standings:
            lines = check_ins.lines(texts, found.students, _today(turn, group))
            blocks.append("\n".join([texts("standing_title", title=_title(group)), *lines]))
        _tell(turn, turn.student.id, blocks)
    elif len(groups) > 1 and sum(len(found.students) for _, found in standings) > MAX_IN_FULL:
        blocks = [await _briefly(turn, group, found) for group, found in standings]
        _tell(
            turn, turn.student.id, [*blocks, texts("standing_one_class", title=_title(groups[0]))]
        )
    else:
        for group, found in standings:
            blocks = await _in_full(turn, texts, "standing_class", group, found)
            practice = _practice_blocks(texts, found, await _practice(turn, group))
            _tell(turn, turn.student.id, blocks + practice)
    if not turn.chat.private:
        turn.say(texts("standing_sent"))


def reads(turn: Turn, words: str) -> bool:
    """Whether code understands all the words after /class."""
    return requests.asks_who_checked_in(words) or bool(_named_classes(turn, words))


def _named_classes(turn: Turn, words: str) -> list[Class]:
    teaches, person = turn.services.teaches, turn.student
    return which.named_classes([each for each in person.classes if teaches(person, each.id)], words)


async def _in_full(
    turn: Turn, texts: Texts, title: str, group: Class, found: ClassStanding
) -> list[str]:
    heading, *blocks = _class_blocks(texts, title, group, found, turn.now)
    unchecked = check_ins.lines(texts, found.students, _today(turn, group), MAX_NAMED)
    has_days = any(each.days or each.is_awaited for each in found.students)
    first = ["\n".join(unchecked) * has_days, "\n".join(await _open_work(turn, texts, group))]
    plans = await _class_plan_blocks(turn, texts, group, found)
    return [heading, *filter(None, first), *blocks, *plans]


async def _briefly(turn: Turn, group: Class, found: ClassStanding) -> str:
    texts, verdicts = turn.texts, Counter(each.verdict for each in found.students)
    counts = [f"{texts.plain(f'report_verdict_{v}')} {n}" for v, n in verdicts.most_common()]
    lines: list[str] = [
        texts("standing_briefly", title=_title(group), students=len(found.students)),
        " · ".join(counts),
    ]
    if any(each.days or each.is_awaited for each in found.students):
        lines += check_ins.lines(texts, found.students, _today(turn, group), MAX_NAMED_BRIEFLY)
    return "\n".join(
        filter(None, [*lines, *await _open_work(turn, texts, group, 2, MAX_NAMED_BRIEFLY)])
    )


async def _open_work(
    turn: Turn, texts: Texts, group: Class, most: int = MAX_WORK, named: int = MAX_NAMED
) -> list[str]:
    """The latest deadlines first, each with those who have not handed it in."""
    read = turn.services.database.read
    found = (await read(assignment_store.open_in, [group.id]))[::-1]
    lines: list[str] = []
    for each in await read(collecting.of, found[:most], turn.services.tutors):
        work, lacking = each.assignment, each.missing
        title, due = shorten(work.title, 40), moment(work.due_at, group.timezone)[5:16]
        lines.append(
            texts("standing_work", title=title, due=due, handed=each.handed, size=each.size)
        )
        labels = students.labels(
            [*each.on_time, *each.late, *lacking, *each.excused, *each.no_account]
        )
        if names := _names(texts, [shorten(labels[one.key], 30) for one in lacking], named):
            lines.append(texts("assign_list_missing", count=len(lacking), names=names))
    return lines + [texts("standing_more_work", count=len(found) - most)] * (len(found) > most)


def _today(turn: Turn, group: Class) -> str:
    return local_day(turn.now, group.timezone)


def _title(group: Class) -> str:
    return shorten(group.title or group.id, 60)


async def digest(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    read = turn.services.database.read
    group = await read(roster.get_class, turn.chat.key)
    if group is None:
        return
    found, practice = await _standing(turn, group), await _practice(turn, group)
    if found.empty and practice.answered_at <= turn.now - plan_progress.WEEK:
        return
    for tutor_id in await read(roster.tutors, group, turn.services.tutors):
        texts = Texts((await read(roster.profile, tutor_id)).language or group.language)
        blocks = await _in_full(turn, texts, "standing_digest", group, found)
        _tell(turn, tutor_id, blocks + _practice_blocks(texts, found, practice))


async def _practice(turn: Turn, group: Class) -> ClassMastery:
    return await turn.services.database.read(mastery.of_class, group.id, turn.services.tutors)


async def _standing(turn: Turn, group: Class) -> ClassStanding:
    services = turn.services
    return await services.database.read(plan_progress.of_class, group.id, services.tutors, turn.now)


def _tell(turn: Turn, tutor_id: str, blocks: list[str]) -> None:
    """Private only. A report that cannot be delivered waits until the tutor writes to the bot."""
    # A message with formulas may go as a picture, so they are kept apart from the names.
    formulas = [block for block in blocks[1:] if "$" in block]
    for part in filter(None, ([block for block in blocks if block not in formulas], formulas)):
        turn.send(Outgoing(Chat.private_with(tutor_id), "\n\n".join(part)))


def _class_blocks(
    texts: Texts, title: str, group: Class, found: ClassStanding, now: float
) -> list[str]:
    """The class report, starting with what needs the tutor's attention."""

    def who(verdict: str) -> list[Student]:
        return [student for student in found.students if student.verdict == verdict]

    def since(at: float | None) -> int:
        return int((now - (at or now)) // DAY)

    def line(key: str, student: Student, plan: PlanStanding, **values: object) -> str:
        return texts(key, name=_name(student), subjects=subjects_of(texts, plan), **values)

    behind = [
        line("standing_behind_line", student, plan, tally=tally(texts, plan))
        for student in who("behind")
        for plan in [max(student.plans, key=lambda plan: (plan.behind, plan.shortfall))]
    ]
    quiet = [
        texts("standing_quiet_line", name=_name(student), days=since(student.silent_since))
        for student in sorted(who("quiet"), key=lambda student: since(student.silent_since))
    ]
    waiting = [
        line("standing_waiting_line", student, plan)
        for student in found.students
        for plan in student.plans
        if plan.status == "waiting"
    ]
    asked = [
        texts("standing_topic", topic=shorten(a.topic, 60), count=a.questions, students=a.students)
        for a in found.asked
    ]
    counts = {"students": len(found.students), "questions": found.questions}
    blocks = [
        texts(title, title=_title(group), **counts),
        _listed(texts, "standing_behind", behind),
        _listed(texts, "standing_quiet", quiet),
        _listed(texts, "standing_waiting", waiting),
        _named(texts, "on_track", who("on_track"))
        if len(who("on_track")) <= MAX_LINES
        else texts("standing_many_on_track", count=len(who("on_track"))),
        *(
            _named(texts, verdict, who(verdict))
            for verdict in ("excused", "paused", "no_plan", "no_account")
        ),
        _listed(texts, "standing_asked", asked),
        "" if found.students else texts("standing_nobody"),
    ]
    return [block for block in blocks if block]


async def _class_plan_blocks(
    turn: Turn, texts: Texts, group: Class, found: ClassStanding
) -> list[str]:
    """Who has each class plan, and what the class's check-ins rest on."""
    read, today = turn.services.database.read, _today(turn, group)
    lines: list[str] = []
    for saved in await read(class_plans.running, [group.id], today):
        holders = await read(class_plans.holders, saved.id)
        without = [each for each in found.students if holders.get(each.id) not in LIVE]
        subjects, total = shorten(texts.series(saved.plan["subjects"]), 60), len(found.students)
        count = total - len(without)
        without = [each for each in without if each.verdict != "no_account"]
        lines.append(texts("standing_class_plan", subjects=subjects, count=count, total=total))
        lines.append(_named(texts, "without_class_plan", without))
    if lines:
        short = [s for s in found.students if any(p.owes and p.status in LIVE for p in s.plans)]
        lines.append(_named(texts, "out_of_time", short))
    shown = plan_progress.evidence_of([plan for each in found.students for plan in each.plans])
    if lines or shown.by_questions or shown.by_photo:
        lines.append(evidence_text.line(texts, shown, marks=True))
    return ["\n".join(filter(None, lines))] if any(lines) else []


def _practice_blocks(texts: Texts, found: ClassStanding, practice: ClassMastery) -> list[str]:
    topics: dict[str, list[tuple[float, str]]] = {}
    for student in found.students:
        for topic, level in practice.students.get(student.id, {}).items():
            topics.setdefault(topic, []).append((level, _name(student)))
    means = {topic: sum(level for level, _ in own) / len(own) for topic, own in topics.items()}
    lines = []
    for topic in sorted(means, key=means.__getitem__)[:MAX_TOPICS]:
        own, mean = sorted(topics[topic]), f"{means[topic]:.0%}"
        line = texts("mastery_class_line", topic=shorten(topic, 60), level=mean, students=len(own))
        weak = [name for level, name in own if level < mastery.WEAK]
        if len(weak) > MAX_WEAK:
            weak[MAX_WEAK:] = [texts.plain("standing_more", count=len(weak) - MAX_WEAK)]
        lines.append(texts("mastery_weak", line=line, names=texts.series(weak)) if weak else line)
    missed = []
    for each in practice.mistakes[:MAX_MISSED]:
        stem = mistake_export.written(each.stem, 60)
        parts = [texts("mastery_missed_line", stem=stem, students=each.students)]
        if each.cause:
            parts.append(texts("book_cause", cause=texts.plain(f"book_cause_{each.cause}")))
        missed.append(" · ".join(parts))
    blocks = [_listed(texts, "mastery_class", lines), _listed(texts, "mastery_missed", missed)]
    return [block for block in blocks if block]


def _listed(texts: Texts, key: str, lines: Sequence[str]) -> str:
    shown = [f"- {line}" for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append(f"- {texts('standing_more', count=len(lines) - MAX_LINES)}")
    return "\n".join([texts(key, count=len(lines)), *shown]) if lines else ""


def _named(texts: Texts, verdict: str, several: list[Student]) -> str:
    names = _names(texts, [_name(student) for student in several], MAX_NAMED)
    return texts(f"standing_{verdict}", count=len(several), names=names) if several else ""


def _names(texts: Texts, names: list[str], most: int) -> str:
    more = [texts.plain("standing_more", count=len(names) - most)] * (len(names) > most)
    return texts.series([*names[:most], *more])


def _name(student: Student) -> str:
    return shorten(student.name or student.id, 30)


FLOW = Flow(
    nodes={"overview": class_report, "digest": digest},
    timers={Purpose.DIGEST: "digest"},
    state=ReportState,
)
