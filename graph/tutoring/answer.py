"""Search, write, check, and try again: an answer never claims more than was verified."""

from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection, select

from adapters.messages import MessageReceived
from graph import checks, maths
from graph.care import model_check as asking
from graph.checks import Verdict
from graph.retrieval import recall, sources
from graph.retrieval.lookup_tools import Toolbox
from graph.state import DAY, State
from graph.texts import Markdown
from graph.turn import FOOTERS, Run, Turn
from memory.learner import coached_problems as problems
from memory.learner import session
from memory.tables import turns

MAX_RETRIES = 2
FEEDBACK_DAYS = 3

Reply = Command[Literal["await_feedback", "__end__"]]


async def search(state: State, runtime: Run) -> Command[Literal["answer"]]:
    turn = runtime.context
    web = turn.services.specialists.choose(state["question"]).allows("web")
    found = await sources.find(turn, state["query"], state.get("about", ""), web=web)
    # A retry adds to what was found, in case its query is the worse one.
    found += [source for source in state.get("sources", [])[:2] if source not in found]
    return Command(goto="answer", update=State(sources=found))


async def answer(
    state: State, runtime: Run
) -> Command[Literal["check", "crisis", "await_feedback", "__end__"]]:
    turn, question = runtime.context, state["question"]
    toolbox = Toolbox(turn, list(state["sources"]))
    specialist = turn.services.specialists.choose(
        question, " ".join(source["place"] for source in toolbox.sources)
    )
    briefing = [turn.instructions("answer"), specialist.instructions, specialist.examples]
    briefing += [asking.in_place_of_text(turn.services.models), await recall.notes(turn, question)]
    if state.get("key"):
        toolbox.computed += [
            f"The right answer is {state['key']}.",
            state.get("analysis", "")[:3000],
        ]
        briefing += toolbox.computed
    if guarded := state.get("problem_id"):
        briefing.append(turn.instructions("withhold"))
    if toolbox.sources:
        briefing += [turn.instructions("passages"), sources.quoted(toolbox.sources)]
    if objections := state.get("objections"):
        briefing.append(turn.instructions("retry", objections=objections[-1]))
    messages = [("system", "\n".join(filter(None, briefing))), *turn.so_far(), ("user", question)]

    async def preview(so_far: str) -> None:
        if not asking.raised(so_far):
            await turn.show(checks.without_labels(FOOTERS.sub("", so_far)))

    draft = await turn.services.models.text(
        "main",
        messages,
        preview if turn.streams and not guarded else None,
        tools=toolbox.offered(specialist),
    )
    if asking.raised(draft):
        turn.files = []
        return Command(goto="crisis", update=State(text=state["text"] or question))
    if draft and (draft := FOOTERS.sub("", draft).strip()):
        update = State(draft=draft, sources=toolbox.sources, computed=toolbox.computed)
        return Command(goto="check", update=update)
    turn.files = []
    reply = await send(turn, state, await _without_model(turn, state), "quoted")
    return Command(goto=reply.goto, update=reply.update)


async def check(
    state: State, runtime: Run
) -> Command[Literal["search", "await_feedback", "__end__"]]:
    turn, draft, question = runtime.context, state["draft"], state["question"]
    passages = [f"{source['section']}\n{source['text']}" for source in state["sources"]]
    key = state.get("key", "")
    if 0 < len(key) <= 40 and not await maths.leaks(draft, key, ""):
        verdict = Verdict("failed", "local", (f"It does not reach the right answer, {key}.",), ())
    else:
        verdict = await checks.check(
            turn.services.models, question, draft, passages, state["computed"]
        )
    objections = state.get("objections", [])
    turn.detail.setdefault("checks", []).append([verdict.outcome, verdict.by, *verdict.reasons])
    if verdict.outcome != "failed":
        body = checks.without_labels(draft)
        if (
            turn.heard
            and not state.get("problem_id")
            and (voice := await turn.services.speech.speak(body))
        ):
            turn.files.append(voice)
        text = checks.with_footer(draft, _footer(turn, state, verdict))
        reply = await send(turn, state, text, verdict.outcome)
    elif len(objections) < MAX_RETRIES:
        turn.files = []
        await turn.show(turn.texts("rechecking"), at_once=True)
        # The words of a wrong answer are often the materials' own words for the matter.
        query = verdict.query or f"{state['query']} {checks.without_labels(draft)[:200]}"
        update = State(objections=[*objections, " ".join(verdict.reasons)], query=query)
        return Command(goto="search", update=update)
    else:
        turn.files = []
        text = "\n\n".join(filter(None, [turn.texts("unsure"), known_answer(turn, state)]))
        reply = await send(turn, state, text, "failed")
    return Command(goto=reply.goto, update=reply.update)


async def send(turn: Turn, state: State, text: str, outcome: str) -> Reply:
    """Give an answer with its feedback buttons, unless it gives an open problem away."""
    if problem_id := state.get("problem_id"):
        problem = await turn.services.database.read(problems.get, problem_id)
        body = FOOTERS.sub("", text)
        if (
            problem
            and not problem["closed"]
            and await maths.leaks(body, problem["answer"], problem["text"])
        ):
            text, outcome, turn.files = turn.texts("would_give_away"), "withheld", []
    note(turn, state, outcome)
    if turn.event.sender.anonymous:
        turn.say(text)
        return Command(goto="__end__")
    empty = outcome == "quoted" and not state.get("sources") and not state.get("key")
    stuck = bool(turn.classes) and (outcome == "failed" or empty)
    options = map(turn.option, ["ask_tutor"] if stuck else ["helpful", "not_helpful"])
    prompt = turn.prompt(text, list(options), lasts=FEEDBACK_DAYS * DAY)
    prompt["optional"], prompt["listing"] = True, "words" if stuck else "none"
    # The flow is stored while it waits, so it drops what it no longer needs.
    update = State(prompt=prompt, turn_key=turn.event.key, sources=[], draft="", computed=[])
    topic = turn.detail["topic"]
    update["handoff"] = {"question": state["question"], "tried": text[:600], "topic": topic}
    return Command(goto="await_feedback", update=update)


def note(turn: Turn, state: State, outcome: str) -> None:
    """Log what was asked, for the tutors' figures."""
    found = state.get("sources", [])
    turn.detail |= {
        "question": state["question"],
        "sources": [source["place"] for source in found],
        "topic": next((source["section"] for source in found if not source["url"]), ""),
        "outcome": outcome,
    }


async def take_feedback(
    state: State, runtime: Run
) -> Command[Literal["hand_off", "await_feedback", "__end__"]]:
    turn, value = runtime.context, state["answer"]["value"]
    if value == "ask_tutor":
        return Command(goto="hand_off")
    turn.write(session.rate, state["turn_key"], value == "helpful")
    if value == "helpful":
        if isinstance(turn.event, MessageReceived):
            turn.say(turn.texts("glad_it_helped"))
    elif (
        await turn.services.database.read(_unhelped, turn.student.id, turn.now - DAY)
        and turn.classes
    ):
        prompt = turn.prompt(turn.texts("handoff_offer"), [turn.option("ask_tutor")])
        prompt["optional"] = True
        return Command(goto="await_feedback", update=State(prompt=prompt))
    else:
        turn.say(turn.texts("sorry_not_helpful"))
    return Command(goto="__end__")


def _unhelped(sql: Connection, person_id: str, since: float) -> bool:
    query = select(turns.c.id).filter_by(person_id=person_id, helpful=False)
    return sql.scalar(query.where(turns.c.created_at > since).limit(1)) is not None


def _footer(turn: Turn, state: State, verdict: Verdict) -> list[str]:
    """A source only if one was used, and a doubt only if there is one."""
    texts, found = turn.texts, state["sources"]
    labelled = [number - 1 for number in checks.cited(state["draft"])]
    used = [index for index in verdict.sources or labelled if 0 <= index < len(found)]
    lines: list[str] = list(dict.fromkeys(sources.cite(texts, found[index]) for index in used))
    return lines if verdict.outcome == "passed" else [*lines, texts("unchecked")]


def known_answer(turn: Turn, state: State) -> str:
    """What can be said with no model's word for it."""
    if key := state.get("key"):
        return turn.texts(
            "known_answer", answer=Markdown(key), working=Markdown(state.get("analysis", ""))
        ).strip()
    if best := next(iter(state["sources"]), None):
        text = turn.texts("verbatim", text=best["text"]) if best["url"] else best["text"]
        return f"{text}\n\n{sources.cite(turn.texts, best)}"
    return ""


async def _without_model(turn: Turn, state: State) -> str:
    texts, why, known = turn.texts, turn.why_no_model, known_answer(turn, state)
    if state.get("key"):
        return f"{known}\n\n{texts('no_working', why=why)}"
    if not known:
        near = await sources.nearest_topic(turn, state["query"])
        offer = f"\n{texts('nearest_topic', topic=near)}" if near else ""
        return f"{texts('nothing_found', why=why)}{offer}"
    best = state["sources"][0]
    if state.get("about") and any(best["text"] in past["replied"] for past in turn.history[-4:]):
        return texts("nothing_more", why=why, source=best["place"])
    return f"{known}\n{texts('quoted', why=why)}"


NODES = (
    search,
    answer,
    check,
)
PAUSES = {"await_feedback": take_feedback}
