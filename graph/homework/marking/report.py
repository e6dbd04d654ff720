"""/results: how a class did in an assignment, with a spreadsheet, in the tutor's private chat."""

from collections.abc import Mapping
from typing import Literal

from langgraph.types import Command

from adapters.messages import File, Outgoing
from graph.context.turn import Run, Turn
from graph.documents.spreadsheet import xlsx
from graph.flow import Flow
from graph.homework.marking import cards, choosing, spreadsheet
from graph.interrupts.prompt import new_prompt
from graph.plans.approving.batch_news import names
from graph.roster import which
from graph.state import CommonState
from graph.texts import Texts, shorten
from knowledge.threads import DOCUMENTS
from schedules.assignments import assignment_store, hand_in_store, marks_store, results
from schedules.assignments.marks import fraction
from schedules.assignments.results import QuestionResult, Results
from schedules.assignments.types import Assignment

MAX_OTHERS = 6
MAX_QUESTIONS = 20
MAX_NAMES = 6

Offers = Command[Literal["await_results", "__end__"]]


class ResultsState(CommonState, total=False):
    assignment_id: str


async def work_results(state: ResultsState, runtime: Run) -> Offers:
    turn, words = runtime.context, state.get("text", "").strip()
    if not choosing.is_in_private(turn, state, "work_results", "results"):
        return Command(goto="__end__")
    found = await choosing.named(turn, which.taught(turn, state), words)
    if wanted := state.get("assignment_id"):
        found = [each for each in found if each.id == wanted]
    else:
        # Today's work, which nobody has handed in yet, is seldom the one that is meant.
        begun = await turn.services.database.read(marks_store.begun, [each.id for each in found])
        found.sort(key=lambda each: each.id not in begun)
    if not found:
        turn.say(turn.texts("results_not_found" if words else "results_none", words=words[:40]))
        return Command(goto="__end__")
    await _send(turn, found[0])
    if not (others := [(each.id, cards.title(turn, each)) for each in found[1 : MAX_OTHERS + 1]]):
        return Command(goto="__end__")
    prompt = new_prompt(turn, turn.texts("results_others"), others)
    prompt["asides"], prompt["optional"] = [value for value, _ in others], True
    return Command(goto="await_results", update=ResultsState(prompt=prompt))


async def take_results(state: ResultsState, runtime: Run) -> None:
    start = ResultsState(flow="work_results", text="", assignment_id=state["answer"]["value"])
    runtime.context.later.append(start)


async def _send(turn: Turn, assignment: Assignment) -> None:
    texts, read = turn.texts, turn.services.database.read
    students = await read(assignment_store.students_of, assignment, turn.services.tutors)
    hand_ins = await read(hand_in_store.of_assignments, [assignment.id])
    found, title = results.of(assignment, hand_ins), cards.title(turn, assignment)
    # The work of one who has left the class still counts.
    size = len({each.key for each in students} | {each.person_id for each in hand_ins})
    lines = [texts("results_heading", title=title, handed=found.handed, of=size)]
    if found.average is not None:
        average = fraction(round(found.average, 1), found.out_of)
        lines.append(texts("results_average", average=average, count=found.scored))
    if found.unconfirmed:
        lines.append(texts("results_unconfirmed", count=found.unconfirmed))
    blocks = ["\n".join(lines), *_questions(texts, found, await choosing.names(turn, assignment))]
    rows = spreadsheet.sheets(texts, assignment, students, hand_ins, turn.zone)
    name = "".join(each if each.isalnum() else " " for each in title)
    file = File.of(
        "file", f"{shorten(name, 60) or 'results'}.xlsx", await DOCUMENTS.run(xlsx, rows)
    )
    turn.send(Outgoing(turn.chat, "\n\n".join(blocks), files=(file,)))


def _questions(texts: Texts, found: Results, called: Mapping[str, str]) -> list[str]:
    if not found.questions:
        return [texts("results_no_questions")]
    weakest = sorted(found.questions, key=lambda each: each.rate)[:MAX_QUESTIONS]
    lines = [_question(texts, each, called) for each in found.questions if each in weakest]
    lines += [texts("results_more", count=MAX_QUESTIONS)] * (len(found.questions) > MAX_QUESTIONS)
    again = [
        texts("results_again_line", number=q.number, rate=f"{q.rate:.0%}", what=cards.stem(q, 80))
        for q in found.to_teach
    ]
    heading = texts("results_again" if again else "results_nothing_again")
    return ["\n".join([heading, *again]), "\n".join(lines)]


def _question(texts: Texts, result: QuestionResult, called: Mapping[str, str]) -> str:
    rate = f"{result.rate:.0%}"
    line = texts(
        "results_line", number=result.number, rate=rate, right=result.right, of=result.marked
    )
    if not result.chosen_by:
        return line
    who = names(texts, [called.get(each, each) for each in result.chosen_by], MAX_NAMES)
    given, count = shorten(result.wrong_answer, 40), len(result.chosen_by)
    doubt = f" ⚠️ {texts('doubt_key')}" * result.key_doubted
    return f"{line} · {texts('results_wrong', given=given, count=count, who=who)}{doubt}"


FLOW = Flow(
    nodes={"work_results": work_results, "take_results": take_results},
    pauses={"await_results": "take_results"},
    state=ResultsState,
    secret=True,
)
