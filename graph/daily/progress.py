"""/progress for a student; /class and the weekly digest, which tutors get only in private."""

from collections.abc import Sequence
from datetime import date

from adapters.messages import Chat, File, Outgoing
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show, visible_scope
from graph.daily import evidence_text
from graph.documents import mistake_export, progress_chart
from graph.flow import Flow
from graph.state import DAY, CommonState
from graph.texts import Markdown, Texts, shorten
from knowledge.threads import DOCUMENTS
from memory.people import roster
from memory.people.roster import Class
from schedules.progress import mastery, plan_progress
from schedules.progress.mastery import ClassMastery
from schedules.progress.plan_progress import ClassStanding, PlanStanding, Student
from schedules.study_plans import class_plans
from schedules.study_plans.plan_store import LIVE
from schedules.timers.purposes import Purpose
from schedules.timers.push_policy import local_day

MAX_CHARTS = 3
MAX_NAMED = 40
MAX_TOPICS = 8
MAX_WEAK = 6
MAX_MISSED = 3


async def progress(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    read = turn.services.database.read
    found = await read(plan_progress.of_student, turn.student.id, turn.zone, turn.now)
    found = [plan for plan in found if may_show(turn.chat, plan.chat_key)]
    levels = await read(mastery.mastery, turn.student.id, visible_scope(turn.chat))
    begun = [plan for plan in found if plan.due and plan.efforts]
    for number, plan in enumerate(begun[-MAX_CHARTS:], 1):
        chart = await DOCUMENTS.run(progress_chart.progress_png, plan, turn.texts)
        turn.replies.files.append(File.of("photo", f"progress-{number}.png", chart))
    blocks = [_plan_block(turn.texts, plan, private=turn.chat.private) for plan in found]
    if levels:
        blocks.append(_mastery_block(turn.texts, levels))
    if not found:
        blocks.append(turn.texts("standing_none" if turn.chat.private else "standing_none_here"))
    turn.say("\n\n".join(blocks))


async def class_report(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    if not turn.taught:
        turn.say(turn.texts("tutors_command", command="class"))
        return
    for group in turn.taught:
        found = await _standing(turn, group)
        blocks = _class_blocks(turn.texts, "standing_class", group, found, turn.now)
        blocks += await _class_plan_blocks(turn, turn.texts, group, found)
        blocks += _practice_blocks(turn.texts, found, await _practice(turn, group))
        _tell(turn, turn.student.id, blocks)
    if not turn.chat.private:
        turn.say(turn.texts("standing_sent"))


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
        blocks = _class_blocks(texts, "standing_digest", group, found, turn.now)
        blocks += await _class_plan_blocks(turn, texts, group, found)
        _tell(turn, tutor_id, blocks + _practice_blocks(texts, found, practice))


async def _practice(turn: Turn, group: Class) -> ClassMastery:
    return await turn.services.database.read(mastery.of_class, group.id, turn.services.tutors)


async def _standing(turn: Turn, group: Class) -> ClassStanding:
    services = turn.services
    return await services.database.read(plan_progress.of_class, group.id, services.tutors, turn.now)


def _tell(turn: Turn, tutor_id: str, blocks: list[str]) -> None:
    """Private only. A report that cannot be delivered waits until the tutor writes to the bot."""
    turn.send(Outgoing(Chat.private_with(tutor_id), "\n\n".join(blocks)))


def _plan_block(texts: Texts, plan: PlanStanding, *, private: bool) -> str:
    lines: list[str] = [texts("standing_plan", subjects=_subjects(texts, plan))]
    if plan.status != "active":
        lines.append(texts(f"standing_is_{plan.status}"))
    elif plan.behind:
        lines.append(texts("standing_is_behind", days=f"{plan.shortfall:g}"))
    else:
        lines.append(texts("standing_is_on_track" if plan.due else "standing_is_new"))
    if plan.due:
        lines.append(texts("standing_days", tally=_tally(texts, plan), streak=plan.streak))
    if shown := evidence_text.line(texts, plan.evidence, marks=private):
        lines.append(shown)
    left = (date.fromisoformat(plan.end) - date.fromisoformat(plan.today)).days
    if left >= 0 and plan.status != "stopped":
        key = "standing_exam" if plan.exam else "standing_end"
        lines.append(texts(key, end=plan.end, days=left))
    return "\n".join(lines)


def _class_blocks(
    texts: Texts, title: str, group: Class, found: ClassStanding, now: float
) -> list[str]:
    """The class report, starting with what needs the tutor's attention."""

    def who(verdict: str) -> list[Student]:
        return [student for student in found.students if student.verdict == verdict]

    def since(at: float | None) -> int:
        return int((now - (at or now)) // DAY)

    def line(key: str, student: Student, plan: PlanStanding, **values: object) -> str:
        return texts(key, name=_name(student), subjects=_subjects(texts, plan), **values)

    behind = [
        line("standing_behind_line", student, plan, tally=_tally(texts, plan))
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
        texts(title, title=shorten(group.title or group.id, 60), **counts),
        _listed(texts, "standing_behind", behind),
        _listed(texts, "standing_quiet", quiet),
        _listed(texts, "standing_waiting", waiting),
        *(
            _named(texts, verdict, who(verdict))
            for verdict in ("on_track", "excused", "paused", "no_plan")
        ),
        _listed(texts, "standing_asked", asked),
        "" if found.students else texts("standing_nobody"),
    ]
    return [block for block in blocks if block]


async def _class_plan_blocks(
    turn: Turn, texts: Texts, group: Class, found: ClassStanding
) -> list[str]:
    """Who has each class plan, and what the class's check-ins rest on."""
    read, today = turn.services.database.read, local_day(turn.now, group.timezone)
    lines: list[str] = []
    for saved in await read(class_plans.running, [group.id], today):
        holders = await read(class_plans.holders, saved.id)
        without = [each for each in found.students if holders.get(each.id) not in LIVE]
        subjects, total = shorten(texts.series(saved.plan["subjects"]), 60), len(found.students)
        count = total - len(without)
        lines.append(texts("standing_class_plan", subjects=subjects, count=count, total=total))
        lines.append(_named(texts, "without_class_plan", without))
    if lines:
        short = [s for s in found.students if any(p.owes and p.status in LIVE for p in s.plans)]
        lines.append(_named(texts, "out_of_time", short))
    shown = plan_progress.evidence_of([plan for each in found.students for plan in each.plans])
    if lines or shown.by_questions or shown.by_photo:
        lines.append(evidence_text.line(texts, shown, marks=True))
    return ["\n".join(filter(None, lines))] if any(lines) else []


def _mastery_block(texts: Texts, levels: dict[str, float]) -> str:
    lines: list[str] = [texts("mastery_own")]
    for topic in sorted(levels, key=levels.__getitem__)[: 2 * MAX_TOPICS]:
        bar = ("■" * round(levels[topic] * 5)).ljust(5, "□")
        level = f"{levels[topic]:.0%}"
        lines.append(texts("mastery_line", bar=bar, level=level, topic=shorten(topic, 60)))
    if len(levels) > 2 * MAX_TOPICS:
        lines.append(texts("standing_more", count=len(levels) - 2 * MAX_TOPICS))
    return "\n".join(lines)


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
    shown = [f"- {line}" for line in lines[:MAX_NAMED]]
    if len(lines) > MAX_NAMED:
        shown.append(f"- {texts('standing_more', count=len(lines) - MAX_NAMED)}")
    return "\n".join([texts(key, count=len(lines)), *shown]) if lines else ""


def _named(texts: Texts, verdict: str, students: list[Student]) -> str:
    names = [_name(student) for student in students[:MAX_NAMED]]
    if len(students) > MAX_NAMED:
        names.append(texts.plain("standing_more", count=len(students) - MAX_NAMED))
    key = f"standing_{verdict}"
    return texts(key, count=len(students), names=texts.series(names)) if students else ""


def _tally(texts: Texts, plan: PlanStanding) -> Markdown:
    key = "standing_tally_partly" if plan.partly else "standing_tally"
    if plan.partly and not plan.done:
        key = "standing_tally_only_partly"
    return texts(key, done=plan.done, due=plan.due, partly=plan.partly)


def _name(student: Student) -> str:
    return shorten(student.name or student.id, 30)


def _subjects(texts: Texts, plan: PlanStanding) -> str:
    return shorten(texts.series(plan.subjects), 60)


FLOW = Flow(
    nodes={"progress": progress, "overview": class_report, "digest": digest},
    timers={Purpose.DIGEST: "digest"},
)
