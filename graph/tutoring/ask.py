"""What a student is really asking: a new question, a follow-up, a problem, or an attempt."""

import re
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel, Field

from adapters.messages import MessageReceived
from graph import maths
from graph.commands import split_command
from graph.conversation.history import is_from
from graph.intent import router as routing
from graph.maths.options import listed
from graph.retrieval import sources
from graph.state import TYPED, Answer, State
from graph.texts import Markdown, shorten
from graph.turn import Run, Turn
from graph.tutoring import message_kind as understanding
from graph.tutoring.open_problem import OPEN_SECONDS as OPEN_SECONDS
from graph.tutoring.open_problem import may_concern_it, open_problem
from knowledge.bank import Entry
from memory.learner.coached_problems import Problem

_OTHER_PART = re.compile(
    r"第.{1,2}小?[问题]|\bpart\s*\(?\w\b|\b(?:second|third|next|last) (?:part|one)", re.I
)
_SENTENCES = re.compile(r"\n+|(?<=[。？；?;])\s*|(?<=[.,])\s+|，")

Exit = Command[Literal["search", "coach", "climb", "await_meaning", "__end__"]]


class _Rewritten(BaseModel):
    question: str = Field(min_length=3, max_length=4000)
    sure: bool = True


async def ask(state: State, runtime: Run) -> Exit:
    turn = runtime.context
    turn.intent = "academic"
    text, quoted = f"{state['text']}\n\n{turn.shown}".strip(), _quoted(turn)
    if not text and not quoted:
        turn.say(turn.texts("ask_what"))
        return Command(goto="__end__")
    problem = await turn.services.database.read(open_problem, turn)
    if problem and (rung := await _rung(turn, problem, state["text"], text)):
        answer = Answer(value=rung, text=text, by=turn.student.id, by_name=turn.student.name)
        return Command(goto="climb", update=State(problem_id=problem["id"], answer=answer))
    guarded = State(problem_id=problem["id"] if problem else "")
    if quoted:
        return await _serve(turn, f"{quoted}\n\n{text}".strip(), guarded)
    if named := await turn.services.library.named_questions(text, turn.class_ids):
        return await _from_bank(turn, named)
    earlier = [
        split_command(past["said"])[1]
        for past in turn.history
        if past["intent"] in ("academic", "coaching") and not past["said"].startswith("✓")
    ]
    vague = not turn.shown and understanding.is_vague(text)
    leans = _leans(text)
    if earlier and (vague or leans):
        return await _follow_up(turn, text, earlier, guarded)
    unprompted = all(past["intent"] == "other" for past in turn.history)
    if vague or (
        leans and unprompted and (understanding.wants(text) or understanding.is_empty(text))
    ):
        turn.say(turn.texts("which_problem"))
        return Command(goto="__end__")
    return await _serve(turn, text, guarded if may_concern_it(turn, text) else State(problem_id=""))


async def take_meaning(state: State, runtime: Run) -> Exit:
    turn, answer = runtime.context, state["answer"]
    turn.intent = "academic"
    if answer["value"].isdecimal():
        guess = state["guesses"][int(answer["value"])]
        if state["query"]:
            named = await turn.services.library.named_questions(state["query"], turn.class_ids)
            return await _from_bank(turn, [entry for entry in named if entry.id == guess])
        return await _serve(turn, guess, State())
    if answer["value"] == TYPED:
        return await _serve(turn, f"{state['question']}\n{answer['text']}".strip(), State())
    adding = answer["value"] == "add_detail"
    prompt = turn.prompt(turn.texts("add_what" if adding else "ask_instead"), [], "text", 600)
    update = State(prompt=prompt, question=state["question"] if adding else "")
    return Command(goto="await_meaning", update=update)


async def _serve(turn: Turn, question: str, known: State, *, is_problem: bool = False) -> Exit:
    update: State = {"question": question, "query": question, **known}
    if understanding.is_attempt(question) and (parts := problem_and_work(question)):
        update["question"], update["work"] = parts
    elif not is_problem and not understanding.is_problem(question):
        return Command(goto="search", update=update)
    update["key"] = known.get("key") or await maths.solve(update["question"]) or ""
    update["problem_id"] = ""
    direct = turn.policy == "direct" and "work" not in update
    return Command(goto="search" if direct else "coach", update=update)


async def _from_bank(turn: Turn, named: list[Entry]) -> Exit:
    if not named:
        turn.say(turn.texts("which_problem"))
        return Command(goto="__end__")
    if len(named) == 1:
        [entry] = named
        turn.preface.append(
            turn.texts("bank_question", source=entry.source, text=Markdown(entry.text))
        )
        known = State(key=entry.question.answer, analysis=entry.question.analysis)
        return await _serve(turn, entry.text, known, is_problem=True)
    named = named[:6]
    lines = [
        turn.texts(
            "bank_choice", number=n, source=each.source, stem=shorten(each.question.stem, 40)
        )
        for n, each in enumerate(named, 1)
    ]
    options = [(str(n), f"({n + 1})") for n in range(len(named))]
    prompt = turn.prompt(
        "\n".join([turn.texts("which_question"), *lines]), [*options, turn.option("change")]
    )
    event = turn.event
    asked = split_command(event.text)[1] if isinstance(event, MessageReceived) else ""
    update = State(prompt=prompt, guesses=[each.id for each in named], query=asked, question="")
    return Command(goto="await_meaning", update=update)


async def _follow_up(turn: Turn, text: str, earlier: list[str], guarded: State) -> Exit:
    about = next((said for said in earlier[::-1] if not _leans(said)), earlier[-1])
    messages = [("system", turn.instructions("rewrite")), *turn.so_far()[-6:], ("user", text)]
    rewritten = await turn.services.models.structured("fast", messages, _Rewritten, seconds=6)
    if rewritten and not rewritten.sure:
        options = [
            ("0", turn.texts.plain("confirm")),
            turn.option("change"),
            turn.option("add_detail"),
        ]
        guess = rewritten.question
        # The guess is a model's words, and could hold the answer to an open problem.
        if not guarded["problem_id"]:
            prompt = turn.prompt(turn.texts("do_you_mean", question=guess), options)
            update = State(prompt=prompt, guesses=[guess], question=guess, query="")
            return Command(goto="await_meaning", update=update)
    question = rewritten.question if rewritten else f"{about}\n{text}"
    if _OTHER_PART.search(text) and understanding.is_problem(about):
        return await _serve(turn, question, State(), is_problem=True)
    query, about = (question, "") if rewritten else (text, about)
    return Command(
        goto="search", update={"question": question, "query": query, "about": about, **guarded}
    )


def _leans(said: str) -> bool:
    return understanding.is_follow_up(said) or bool(understanding.wants(said))


async def _rung(turn: Turn, problem: Problem, typed: str, whole: str) -> str:
    """The rung of an open problem's ladder that a message asks for, if any."""
    if typed == whole and (wanted := understanding.wants(typed)):
        return wanted
    if problem["expects_work"] and typed != whole:
        return TYPED
    if understanding.is_attempt(whole):
        return "" if _is_new(problem, whole) else TYPED
    if typed != whole or len(typed) > 80:
        return ""
    if not turn.services.models.has("main") and understanding.is_empty(typed) and _leans(typed):
        return "hint"
    if await maths.is_try(problem["text"], typed):
        return TYPED
    words = typed.strip(" .?。？")
    if not words or len(words.split()) > 3 or _leans(typed) or routing.is_question(words):
        return ""
    blank = "___" in problem["text"] and words.isascii() and not await sources.is_topic(turn, words)
    choices = [problem["answer"], *listed(problem["text"])[1].values()]
    return TYPED if blank or words.casefold() in map(str.casefold, choices) else ""


def _is_new(problem: Problem, text: str) -> bool:
    """Whether an attempt comes with the statement of some other problem."""
    parts = problem_and_work(text)
    if parts is None or not re.search(r"[a-zA-Z]{4}|[\u3400-\u9fff]", parts[0]):
        return False
    numbers = set(re.findall(r"\d+", parts[0]))
    return understanding.is_problem(parts[0]) and not numbers <= set(
        re.findall(r"\d+", problem["text"])
    )


def problem_and_work(text: str) -> tuple[str, str] | None:
    """A message's problem and the working after it."""
    opening, *rest = re.split(r"[\n:：]+", text, maxsplit=1)
    if rest and understanding.is_attempt(opening) and not re.search(r"\d|=", opening):
        text = rest[0].strip()
    for cut in _SENTENCES.finditer(text):
        stated, work = text[: cut.start()].strip(), text[cut.end() :].strip()
        posed = "=" in stated or understanding.is_problem(stated)
        first = _SENTENCES.split(work)[0]
        if posed and work and ("=" in first or understanding.is_attempt(first)):
            return stated, work
    return None


def _quoted(turn: Turn) -> str:
    """The message being replied to, unless it is the last answer, which the model sees anyway."""
    event = turn.event
    if not isinstance(event, MessageReceived):
        return ""
    last = turn.history[-1]["replied"] if turn.history else ""
    return "" if event.reply_to and is_from(event.quoted, [last]) else event.quoted[:2000]


NODES = (ask,)
PAUSES = {"await_meaning": take_meaning}
