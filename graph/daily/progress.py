"""/progress: how a student is keeping to their own plans."""

from datetime import date

from adapters.messages import File
from graph.context.turn import Run
from graph.context.visibility import may_show, visible_scope
from graph.daily import evidence_text
from graph.documents import progress_chart
from graph.flow import Flow
from graph.state import CommonState
from graph.texts import Markdown, Texts, shorten
from knowledge.threads import DOCUMENTS
from schedules.progress import mastery, plan_progress
from schedules.progress.plan_progress import PlanStanding

MAX_CHARTS = 3
MAX_TOPICS = 8


async def progress(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    if turn.taught and (name := state.get("text", "").strip()) and turn.models.has("main"):
        # A model passes a student's name as /progress takes it.
        turn.later.insert(0, CommonState(flow="student_report", text=name))
        return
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
    if not found and turn.taught:
        blocks.append(turn.texts("report_of_whom"))
    elif not found:
        blocks.append(turn.texts("standing_none" if turn.chat.private else "standing_none_here"))
    turn.say("\n\n".join(blocks))


def _plan_block(texts: Texts, plan: PlanStanding, *, private: bool) -> str:
    lines: list[str] = [texts("standing_plan", subjects=subjects_of(texts, plan))]
    if plan.status != "active":
        lines.append(texts(f"standing_is_{plan.status}"))
    elif plan.behind:
        lines.append(texts("standing_is_behind", days=f"{plan.shortfall:g}"))
    else:
        lines.append(texts("standing_is_on_track" if plan.due else "standing_is_new"))
    if plan.due:
        lines.append(texts("standing_days", tally=tally(texts, plan), streak=plan.streak))
    if shown := evidence_text.line(texts, plan.evidence, marks=private):
        lines.append(shown)
    left = (date.fromisoformat(plan.end) - date.fromisoformat(plan.today)).days
    if left >= 0 and plan.status != "stopped":
        key = "standing_exam" if plan.exam else "standing_end"
        lines.append(texts(key, end=plan.end, days=left))
    return "\n".join(lines)


def _mastery_block(texts: Texts, levels: dict[str, float]) -> str:
    lines: list[str] = [texts("mastery_own")]
    for topic in sorted(levels, key=levels.__getitem__)[: 2 * MAX_TOPICS]:
        bar = ("■" * round(levels[topic] * 5)).ljust(5, "□")
        level = f"{levels[topic]:.0%}"
        lines.append(texts("mastery_line", bar=bar, level=level, topic=shorten(topic, 60)))
    if len(levels) > 2 * MAX_TOPICS:
        lines.append(texts("standing_more", count=len(levels) - 2 * MAX_TOPICS))
    return "\n".join(lines)


def tally(texts: Texts, plan: PlanStanding) -> Markdown:
    key = "standing_tally_partly" if plan.partly else "standing_tally"
    if plan.partly and not plan.done:
        key = "standing_tally_only_partly"
    return texts(key, done=plan.done, due=plan.due, partly=plan.partly)


def subjects_of(texts: Texts, plan: PlanStanding) -> str:
    return shorten(texts.series(plan.subjects), 60)


FLOW = Flow(nodes={"progress": progress})
