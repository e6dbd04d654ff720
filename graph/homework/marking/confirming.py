"""/marking: a tutor confirms, changes and returns marks in their private chat."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, Literal

from langgraph.types import Command
from sqlalchemy import Connection

from adapters.messages import MessageReceived
from graph.context import background
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.marking import cards, choosing, doubted_key, typed_marks
from graph.interrupts.options import CONFIRM, CONFIRM_SOME
from graph.interrupts.prompt import new_prompt
from graph.interrupts.resume import Overtaken
from graph.roster import which
from graph.state import TYPED, CommonState
from graph.texts import shorten
from schedules.assignments import assignment_store, marks_store, results
from schedules.assignments.marks import BadMark, Change, changed, fraction
from schedules.assignments.marks_store import Paper, Waiting
from schedules.assignments.types import Assignment

# By an assignment's id, and then by a student's: the stamp of what the tutor was shown.
Stamps = dict[str, dict[str, str]]
Asks = Command[Literal["await_marking", "await_paper", "await_key", "__end__"]]

# The work that each button returns at once.
_AT_ONCE: dict[str, Callable[[Paper], bool]] = {
    CONFIRM_SOME: lambda paper: paper.pile == "ready",
    "return_seen": lambda paper: paper.pile == "unscored",
    "return_unkeyed": lambda paper: paper.has_only_general_doubts,
}


class MarkingState(CommonState, total=False):
    # Only this assignment, where a button names one.
    assignment_id: str
    # The assignments that this sitting is about; empty for all.
    marking_of: list[str]
    # By an option's value, what it returns.
    returns: dict[str, Stamps]
    # The work that is shown: its assignment's id, its student's, and its stamp.
    paper: list[str]
    # The `Change` that the tutor has typed for it and has yet to confirm.
    typed_change: dict[str, Any] | None
    # The work that was skipped or dealt with in this sitting, each as "assignment/student".
    passed: list[str]
    # It was asked for by name, so no other follows.
    only_this: bool
    # A doubted key: the assignment's id, the question, and the class's answer.
    doubted: list[str]


async def marking(state: MarkingState, runtime: Run) -> Asks:
    turn, words = runtime.context, state.get("text", "").strip()
    if not choosing.is_in_private(turn, state, "marking", "marking"):
        return Command(goto="__end__")
    scope = state.get("marking_of") or list(filter(None, [state.get("assignment_id")]))
    groups = which.taught(turn, state)
    if words:
        theirs, sure = await choosing.work_of(turn, groups, words)
        scope = [] if sure else [each.id for each in await choosing.named(turn, groups, words)]
        if theirs and not scope:
            return await _named(turn, theirs, sure)
        if not scope:
            turn.say(turn.texts("marking_not_found", words=shorten(words, 40)))
            return Command(goto="__end__")
    return await _overview(turn, MarkingState(marking_of=scope, passed=[], only_this=False))


async def _named(turn: Turn, theirs: Sequence[tuple[Assignment, str, str]], sure: bool) -> Asks:
    state = MarkingState(marking_of=[], passed=[], only_this=True, returns={})
    if sure and len(theirs) == 1:
        return await _open(turn, state, theirs[0][0].id, theirs[0][1])
    options = [
        (f"{assignment.id}/{person_id}", f"{name} · {cards.title(turn, assignment)}")
        for assignment, person_id, name in theirs
    ]
    state["prompt"] = new_prompt(turn, turn.texts("marking_which"), options)
    return Command(goto="await_marking", update=state)


async def _overview(turn: Turn, state: MarkingState, done: Stamps | None = None) -> Asks:
    texts, waiting = turn.texts, await _waiting(turn, state, done or {})
    if not waiting:
        turn.say(texts("marking_none"))
        return Command(goto="__end__")
    options, state["returns"] = [], {}
    for value, fits in _AT_ONCE.items():
        stamps = {
            each.assignment.id: {p.hand_in.person_id: p.stamp for p in each.papers if fits(p)}
            for each in waiting
        }
        if count := sum(map(len, stamps.values())):
            state["returns"][value] = stamps
            options.append((value, texts.plain(f"marking_{value}", count=count)))
    if not any(each.count("doubtful", "unscored", "ready") for each in waiting):
        turn.say(cards.summary(turn, waiting))
        return Command(goto="__end__")
    if failed := sum(p.may_retry for each in waiting for p in each.papers):
        options.append(("retry", texts.plain("marking_retry", count=failed)))
    doubtful = sum(each.count("doubtful") for each in waiting)
    look = texts.plain("marking_look_doubtful" if doubtful else "marking_look", count=doubtful)
    state["prompt"] = new_prompt(turn, cards.summary(turn, waiting), [*options, ("look", look)])
    state["passed"] = []
    return Command(goto="await_marking", update=state)


async def take_marking(state: MarkingState, runtime: Run) -> Asks:
    turn, value, own = runtime.context, state["answer"]["value"], _sitting(state)
    if value in state["returns"]:
        return await _return_all(turn, own, state["returns"][value])
    if value == "retry":
        for each in await _waiting(turn, own, {}):
            failed = [paper.hand_in.person_id for paper in each.papers if paper.may_retry]
            turn.write(marks_store.mark_again, each.assignment.id, failed)
        turn.say(turn.texts("marking_retrying"))
        return Command(goto="__end__")
    if value == "look":
        return await _next(turn, own, first=True)
    return await _open(turn, own, *value.split("/", 1))


async def _return_all(turn: Turn, state: MarkingState, shown: Stamps) -> Asks:
    done: Stamps = {}
    for each in await _waiting(turn, state, {}):
        own = shown.get(each.assignment.id, {})
        # Since it was shown, the class's answers may have put the key in doubt.
        same = [p for p in each.papers if own.get(p.hand_in.person_id) == p.stamp]
        if stamps := {p.hand_in.person_id: p.stamp for p in same if "key" not in p.doubts}:
            done[each.assignment.id] = stamps
            turn.write(_give_back, turn, each.assignment, stamps)
    count = sum(map(len, done.values()))
    turn.replies.preface += [turn.texts("marking_returned", count=count)] * bool(count)
    if stale := sum(map(len, shown.values())) - count:
        turn.replies.preface.append(turn.texts("marking_some_stale", count=stale))
    return await _overview(turn, state, done)


async def _next(
    turn: Turn, state: MarkingState, *, first: bool, done: Stamps | None = None
) -> Asks:
    """A doubted key, or else the next work. After the doubtful ones comes the overview."""
    waiting = await _waiting(turn, state, done or {})
    for each in waiting:
        if any("key" in paper.doubts for paper in each.papers):
            return await _ask_about_key(turn, state, each.assignment)
    left = [
        paper
        for each in waiting
        for paper in each.papers
        if paper.pile != "marking" and _name(paper) not in state["passed"]
    ]
    paper = min(left, key=lambda each: marks_store.PILES.index(each.pile), default=None)
    if paper is None or not (first or paper.pile == "doubtful"):
        return await _overview(turn, state, done)
    return await _open(turn, state, paper.hand_in.assignment_id, paper.hand_in.person_id)


async def _open(turn: Turn, state: MarkingState, assignment_id: str, person_id: str) -> Asks:
    if not (found := await _paper(turn, assignment_id, person_id)):
        turn.say(turn.texts("marking_gone"))
        return Command(goto="__end__")
    return await _show(turn, state, *found)


async def _show(
    turn: Turn,
    state: MarkingState,
    assignment: Assignment,
    paper: Paper,
    change: Change | None = None,
    *,
    with_files: bool = True,
) -> Asks:
    texts, person_id = turn.texts, paper.hand_in.person_id
    marks = changed(paper.marks, change) if change else paper.marks
    name = (await choosing.names(turn, assignment)).get(person_id, person_id)
    confirm = "marking_seen" if marks["score"] is None else "confirm_action"
    options = [(CONFIRM, texts.plain(confirm))] * bool(change or paper.pile != "returned")
    options += [texts.option("marking_skip")] * (not state["only_this"])
    text = cards.work(turn, assignment, paper, name, marks)
    prompt = new_prompt(turn, text, [*options, texts.option("marking_stop")], "marks")
    # A number is a score here.
    prompt["listing"], prompt["id"] = "words", new_id()
    if with_files:
        turn.replies.prompt_files[prompt["id"]] = await cards.files(turn, paper)
    state["prompt"], state["paper"] = prompt, [assignment.id, person_id, paper.stamp]
    state["typed_change"] = asdict(change) if change else None
    return Command(goto="await_paper", update=state)


async def take_paper(state: MarkingState, runtime: Run) -> Asks:
    turn, texts, own = runtime.context, runtime.context.texts, _sitting(state)
    (assignment_id, person_id, stamp), answer = state["paper"], state["answer"]
    if answer["value"] == "marking_stop":
        turn.say(texts("marking_stopped"))
        return Command(goto="__end__")
    if not (found := await _paper(turn, assignment_id, person_id)):
        turn.say(texts("marking_gone"))
        return Command(goto="__end__")
    assignment, paper = found
    if paper.stamp != stamp and answer["value"] != "marking_skip":
        turn.replies.preface.append(texts("marking_stale"))
        if paper.pile != "returned" or own["only_this"]:
            return await _show(turn, own, assignment, paper)
    own["passed"] = [*own["passed"], _name(paper)]
    if paper.stamp != stamp or answer["value"] == "marking_skip":
        return await _next(turn, own, first=paper.pile != "doubtful")
    change = Change(**held) if (held := state["typed_change"]) else None
    try:
        if answer["value"] == TYPED:
            ids = {number: key for key, number in results.numbers(assignment).items()}
            typed = typed_marks.read(answer["text"], ids)
            change = typed.after(change or Change())
        marks = changed(paper.marks, change or Change())
    except BadMark as problem:
        turn.replies.preface.append(texts(problem.key, **problem.values))
        earlier = Change(**held) if held else None
        return await _show(turn, own, assignment, paper, earlier, with_files=False)
    if answer["value"] == TYPED and not (
        marks["score"] is not None and _is_sure(turn, typed, state)
    ):
        return await _show(turn, own, assignment, paper, change, with_files=False)
    turn.write(_give_back, turn, assignment, {person_id: stamp}, change)
    name = (await choosing.names(turn, assignment)).get(person_id, person_id)
    score = marks["score"]
    shown = texts.plain("marks_seen") if score is None else fraction(score, marks["out_of"])
    receipt = texts("marking_returned_one", name=name, score=shown)
    if own["only_this"]:
        turn.say(receipt)
        return Command(goto="__end__")
    turn.replies.preface.append(receipt)
    done = {assignment_id: {person_id: stamp}}
    return await _next(turn, own, first=paper.pile != "doubtful", done=done)


def _is_sure(turn: Turn, typed: Change, state: MarkingState) -> bool:
    """Bare scores, as the tutor typed them, need no second look. Words may be for the bot."""
    said = turn.event.text.strip() if isinstance(turn.event, MessageReceived) else ""
    return typed.comment is None and said == state["answer"]["text"]


async def _ask_about_key(turn: Turn, state: MarkingState, assignment: Assignment) -> Asks:
    texts, papers = turn.texts, await turn.services.database.read(marks_store.papers_of, assignment)
    found = results.of(assignment, [each.hand_in for each in papers])
    doubted = next((each for each in found.questions if each.key_doubted), None)
    if doubted is None:
        return await _overview(turn, state)
    text = texts(
        "marking_key_doubted",
        title=cards.title(turn, assignment),
        number=doubted.number,
        count=len(doubted.chosen_by),
        of=doubted.marked,
        given=shorten(doubted.wrong_answer, 60),
        answer=shorten(doubted.key, 60) or "?",
    )
    options = [
        (CONFIRM, texts.plain("marking_key_keep")),
        ("change_key", texts.plain("marking_key_change", given=shorten(doubted.wrong_answer, 20))),
        texts.option("marking_stop"),
    ]
    state["prompt"] = new_prompt(turn, f"{text}\n\n{cards.stem(doubted, 400)}".strip(), options)
    state["doubted"] = [assignment.id, doubted.question, doubted.wrong_answer]
    return Command(goto="await_key", update=state)


async def take_key(state: MarkingState, runtime: Run) -> None:
    turn, value = runtime.context, state["answer"]["value"]
    assignment_id, question, given = state["doubted"]
    assignment = await _taught(turn, assignment_id)
    if assignment is None or value == "marking_stop":
        turn.say(turn.texts("marking_stopped"))
    elif value == CONFIRM:
        turn.write(marks_store.keep_key, assignment, question)
        turn.say(turn.texts("marking_key_kept"))
        # Only once this has committed can the work be sorted again.
        background.start(turn, MarkingState(flow="marking", marking_of=state["marking_of"]))
    else:
        turn.write(doubted_key.change, turn.texts, assignment_id, question, given)
        turn.say(turn.texts("marking_key_changed"))


def _give_back(
    sql: Connection,
    turn: Turn,
    assignment: Assignment,
    stamps: dict[str, str],
    change: Change | None = None,
) -> None:
    """If somebody came between, the turn runs again, and says what is then true."""
    done = marks_store.give_back(sql, assignment, stamps, turn.student.id, turn.now, change)
    if len(done) < len(stamps):
        raise Overtaken


async def _waiting(turn: Turn, state: MarkingState, done: Stamps) -> list[Waiting]:
    """`done` is what this turn returns, which the database does not know yet."""
    found = []
    for each in await turn.services.database.read(marks_store.waiting, [c.id for c in turn.taught]):
        key = each.assignment.id
        left = [paper for paper in each.papers if paper.hand_in.person_id not in done.get(key, ())]
        if left and key in (state["marking_of"] or [key]):
            found.append(Waiting(each.assignment, left))
    return found


async def _taught(turn: Turn, assignment_id: str) -> Assignment | None:
    found = await turn.services.database.read(assignment_store.get, assignment_id)
    theirs = found and found.class_id in [group.id for group in turn.taught]
    return found if found and theirs and found.status != "cancelled" else None


async def _paper(turn: Turn, assignment_id: str, person_id: str) -> tuple[Assignment, Paper] | None:
    if not (assignment := await _taught(turn, assignment_id)):
        return None
    papers = await turn.services.database.read(marks_store.papers_of, assignment)
    return next(((assignment, p) for p in papers if p.hand_in.person_id == person_id), None)


def _name(paper: Paper) -> str:
    return f"{paper.hand_in.assignment_id}/{paper.hand_in.person_id}"


def _sitting(state: MarkingState) -> MarkingState:
    return MarkingState(
        marking_of=state["marking_of"], passed=state["passed"], only_this=state["only_this"]
    )


FLOW = Flow(
    nodes={
        "marking": marking,
        "take_marking": take_marking,
        "take_paper": take_paper,
        "take_key": take_key,
    },
    pauses={"await_marking": "take_marking", "await_paper": "take_paper", "await_key": "take_key"},
    state=MarkingState,
    secret=True,
)
