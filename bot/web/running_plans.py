"""A tutor's edits to a running plan, and their feedback on one, from the console or the API."""

from fastapi import HTTPException, Request

from adapters.messages import Person
from bot.app import Homeroom
from bot.web import decisions, follow_delivery, plan_case, task_edits
from bot.web.access import Viewer
from bot.web.decisions import Decision, Outcome
from bot.web.plan_case import Case
from bot.web.rendering import wording
from graph.interrupts.console_replies import FEEDBACK
from graph.plans.approving import running_edits
from graph.plans.state import PlanState
from graph.state import Answer
from graph.texts import Texts
from memory.people.roster import Class


async def decide(
    request: Request, app: Homeroom, viewer: Viewer, plan_id: str, decision: Decision
) -> Outcome:
    """Like `decisions.decide`, but also for a plan that has no waiting version."""
    found = await plan_case.case(app, viewer, plan_id)
    if not (found.running and found.group and decision.action in ("edit", "feedback")):
        return await decisions.decide(request, app, viewer, plan_id, decision)
    if decision.version != found.saved.version:
        raise decisions.too_late(request)
    if decision.action == "edit":
        await _edit(request, app, viewer, found, found.group, decision)
        return "done"
    if decision.edits:
        raise HTTPException(422, "Edits go with `edit` or `approve`.")
    return await _ask_for_changes(request, app, viewer, found, found.group, decision.feedback)


async def _edit(
    request: Request, app: Homeroom, viewer: Viewer, found: Case, group: Class, decision: Decision
) -> None:
    services, name = app.services, decisions.name_of(viewer, Texts(group.language))
    if not (edits := await task_edits.checked(request, app, found, decision.edits)):
        raise HTTPException(422, wording(request, "console_plan_no_edits"))
    try:
        chat_key = await services.database.write(
            running_edits.save,
            services,
            group,
            found.saved,
            edits,
            today=found.today,
            by=viewer.id,
            by_name=name,
        )
    except running_edits.Outdated:
        raise HTTPException(409, wording(request, "console_plan_moved_on")) from None
    services.deliver([chat_key])
    await follow_delivery.await_news(app, found.saved.id)


async def _ask_for_changes(
    request: Request, app: Homeroom, viewer: Viewer, found: Case, group: Class, feedback: str
) -> Outcome:
    """The new version waits for approval, so that the tutor first sees what it changes."""
    saved, student = found.saved, found.student
    chat = await app.services.database.read(running_edits.home_of, saved, group)
    language = student.language or group.language
    name = decisions.name_of(viewer, Texts(language))
    words = decisions.written(request, feedback)
    answer = Answer(value=FEEDBACK, text=words, by=viewer.id, by_name=name)
    # A flow belongs to the plan's student, or for a class plan to the tutor.
    if saved.is_class_plan:
        owner = decisions.person_in(chat, viewer, name)
    else:
        owner = Person.from_key(student.id, student.name)
    state = PlanState(flow="revise_running", plan_id=saved.id, answer=answer)
    work = await decisions.start_flow(app, chat, owner, language, state)
    return await decisions.carried_out(request, app, work)
