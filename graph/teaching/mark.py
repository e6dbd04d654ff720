"""/mark: scores work against a rubric that is written before the work is read."""

import json
import re
from collections.abc import Sequence
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel, Field

from adapters.messages import MessageReceived, escape
from graph import maths
from graph.checks import review_loop
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.retrieval import sources
from graph.retrieval.audience import tutors_of
from graph.retrieval.sources import Source
from graph.state import TYPED
from graph.teaching import submissions
from graph.teaching.state import TeachingState
from graph.teaching.submissions import KINDS, MAX_WORK, Checked, Kind, Submission
from graph.texts import shorten

OUT_OF = 5
MAX_ADVICE = 3
WAIT_SECONDS = 1800
_GUIDE = re.compile(r"rubric|mark(?:ing)?[ _-](?:guide|scheme|criteria)|评分(?:标准|细则)", re.I)


class _Advice(BaseModel):
    quote: str = ""
    advice: str


class _Marking(BaseModel):
    scores: list[float] = Field(min_length=1)
    strength: str = ""
    advice: list[_Advice] = []


async def mark(state: TeachingState, runtime: Run) -> Command[Literal["await_work", "__end__"]]:
    turn = runtime.context
    event = turn.event
    # A quotation of the bot's own message is not work to be marked.
    quoted = event.quoted if isinstance(event, MessageReceived) and not event.reply_to else ""
    submission = submissions.read(state["text"], turn.incoming.file_text, quoted)
    if not submission.work:
        options = [turn.texts.option("cancel")]
        prompt = new_prompt(turn, turn.texts("mark_what"), options, "text", WAIT_SECONDS)
        return Command(goto="await_work", update=TeachingState(prompt=prompt, brief=state["text"]))
    turn.say(await _marked(turn, submission))
    return Command(goto="__end__")


async def take_work(state: TeachingState, runtime: Run) -> None:
    turn, answer = runtime.context, state["answer"]
    submission = submissions.read(f"{state['brief']}\n{answer['text']}")
    if answer["value"] == TYPED and submission.work:
        turn.log.intent = "academic"
        turn.say(await _marked(turn, submission))
    else:
        turn.say(turn.texts("mark_cancelled"))


async def _marked(turn: Turn, submission: Submission) -> str:
    texts, kind = turn.texts, submission.kind
    if len(submission.work) > MAX_WORK:
        return texts("too_long", length=len(submission.work), limit=MAX_WORK)
    guides = await _guides(turn, kind)
    usual = rubric = texts.plain(f"mark_rubric_{kind}").split("|")
    checked = await submissions.check(texts, submission)
    result = None
    if turn.models.has("main"):
        brief = f"Kind of work: {kind}\nTask: {submission.task or 'not given'}"
        brief += f"\nThe class's marking guide:\n{sources.quoted(guides)}" if guides else ""
        purpose = f"a school student's {kind} (name no answer or result in it)"
        rubric = await review_loop.write_rubric(turn, purpose, brief, usual)
        if any([await _gives_away(turn, line, submission, checked) for line in rubric]):
            rubric = usual
        result = await _assess(turn, submission, rubric, checked)
    cited = [sources.cite(texts, guide) for guide in guides[:1]]
    if result is None:
        checklist = [texts("mark_checklist"), *(f"☐ {escape(line)}" for line in usual)]
        turn.replies.close_with(*(texts("mark_see_guide", place=g["place"]) for g in guides[:1]))
        return _joined([texts("mark_no_score", why=turn.why_no_model)], checked.lines, checklist)
    # Reviewers see the work and may name its answer too.
    concerns = [
        texts("mark_concern_withheld")
        if await _gives_away(turn, line.replace("\\", ""), submission, checked)
        else line
        for line in result.concerns(turn)
    ]
    turn.replies.close_with(*(cited if rubric != usual else []), texts("mark_by_ai"))
    return _joined(*_card(turn, rubric, result.draft), checked.lines, list(dict.fromkeys(concerns)))


async def _guides(turn: Turn, kind: Kind) -> list[Source]:
    """Passages headed as a marking guide, unless for another kind of work."""
    query = (
        f"marking guide rubric scheme criteria 评分标准 评分细则 {KINDS[kind].replace('|', ' ')}"
    )
    guides = []
    library, own = turn.services.library, tutors_of(turn)
    for hit in await library.search(query, turn.classes.ids, 12, threshold=False, tutors_of=own):
        title = f"{hit.source} {hit.section}"
        names = [each for each, words in KINDS.items() if re.search(words, title, re.I)]
        if _GUIDE.search(title) and (kind in names or not names):
            guides.append(sources.of_hit(turn.texts, hit))
    return guides[:3]


async def _assess(
    turn: Turn, submission: Submission, rubric: list[str], checked: Checked
) -> review_loop.Reviewed[_Marking] | None:
    withholding = "" if turn.classes.policy == "direct" else turn.instructions("mark_withhold")
    task = turn.instructions(
        "mark",
        rubric="\n".join(f"{number}. {line}" for number, line in enumerate(rubric, 1)),
        out_of=OUT_OF,
        withholding=withholding,
    )
    # Sent as JSON, so that text in the work cannot pose as instructions or as another field.
    given = {"task": submission.task, "work": submission.work, "found_by_code": checked.lines}

    def describe(marking: _Marking) -> str:
        shown = {**given, "marking": marking.model_dump(), "each_score_out_of": OUT_OF}
        return json.dumps({**shown, "may_give_solution": not withholding}, ensure_ascii=False)

    async def write(last: _Marking | None, objections: list[str]) -> _Marking | None:
        messages = [("system", task), ("user", json.dumps(given, ensure_ascii=False))]
        if last:
            again = turn.instructions("redraft", objections="\n".join(objections))
            messages += [("assistant", last.model_dump_json()), ("user", again)]
        draft = await turn.models.structured("main", messages, _Marking, 60)
        if draft is None or len(draft.scores) != len(rubric):
            return None
        return await _settled(turn, draft, submission, checked)

    return await review_loop.refine(turn, rubric, write, describe, ("fairness", "kindness"))


async def _settled(turn: Turn, draft: _Marking, work: Submission, checked: Checked) -> _Marking:
    """The model's marking, corrected: scores in range, real quotes, no answer given away."""
    scores = [float(round(min(score, OUT_OF))) if score > 0 else 0.0 for score in draft.scores]
    if checked.faulty and min(scores) == OUT_OF:
        scores[0] -= 1
    advice = []
    for each in draft.advice[: 2 * MAX_ADVICE]:
        quote = each.quote.strip(" \"'“”‘’「」….")
        real = "".join(quote.split()) in "".join(work.work.split())
        if each.advice.strip() and not await _gives_away(turn, each.advice, work, checked):
            advice.append(_Advice(quote=shorten(quote, 70) * real, advice=_brief(each.advice)))
    withheld = await _gives_away(turn, draft.strength, work, checked)
    strength = "" if withheld else _brief(draft.strength)
    return _Marking(scores=scores, strength=strength, advice=advice[:MAX_ADVICE])


def _brief(text: str) -> str:
    """Shorten the text. Chinese gets about half the limit, as its characters are twice as wide."""
    return shorten(text, 120 if re.search(r"[\u3400-\u9fff]{4}", text) else 220)


async def _gives_away(turn: Turn, text: str, submission: Submission, checked: Checked) -> bool:
    if turn.classes.policy == "direct":
        return False
    if submission.kind == "program":
        return "```" in text or text.strip().count("\n") > 1
    return bool(checked.unreached) and await maths.leaks(text, checked.unreached, submission.task)


def _card(turn: Turn, rubric: list[str], marking: _Marking) -> list[list[str]]:
    texts = turn.texts
    total = texts("mark_total", score=int(sum(marking.scores)), most=OUT_OF * len(rubric))
    scores = [
        f"**{score:.0f}/{OUT_OF}** {escape(shorten(line, 100))}"
        for score, line in zip(marking.scores, rubric, strict=True)
    ]
    advice: list[str] = [texts("mark_strength", text=marking.strength)] if marking.strength else []
    advice += [
        texts("mark_quoted" if each.quote else "mark_advice", quote=each.quote, text=each.advice)
        for each in marking.advice
    ]
    return [[total, *scores], advice]


def _joined(*blocks: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


FLOW = Flow(
    nodes={"mark": mark, "take_work": take_work},
    pauses={"await_work": "take_work"},
    state=TeachingState,
)
