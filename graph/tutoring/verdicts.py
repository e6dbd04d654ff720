"""What calculation makes of an attempt, and how that weighs against the model's verdict."""

import re

from graph import maths
from graph.context.turn import Turn
from graph.maths import Work
from graph.maths.answers import read_answer
from graph.maths.options import listed
from graph.texts import Texts, shorten
from graph.tutoring import message_kind
from graph.tutoring.misread import formulas
from graph.tutoring.progress import current_part
from graph.tutoring.state import Verdict
from memory.learner.coached_problems import Part, Problem, is_sure

# From this length, an attempt in words is taken to hold reasons.
_REASONED = 40
MAX_ASIDES = 3
_MEASURE = re.compile(r"(-?[\d./]+) [^\d\s=+-]\S*")
_OPERATION = re.compile(r"[\w)]\s?[-+*/×÷^]\s?[\w(]|\d[a-z]\s?[=<>≤≥]")


async def calculated(problem: Problem, part: Part, work: str) -> Work:
    """The verdict is "unknown" unless a calculation or a key gives the part's answer."""
    if not (work.strip() and is_sure(part)):
        return Work("unknown")
    if part["basis"] == "computed":
        checked = await maths.check_work(problem["text"], work)
        if checked.verdict != "unknown":
            return checked
    last = last_line(work)
    same = await agrees(last, part["answer"])
    if same is None and await maths.gives(last, part["answer"], problem["text"]):
        same = True
    if same:
        return Work("right", text=last)  # of that line alone
    # `check_work` has judged any answer to a calculation, so this is a side sum or the like.
    return Work("unknown" if same is None or part["basis"] == "computed" else "wrong")


async def agrees(given: str, answer: str) -> bool | None:
    """Whether two answers are the same, though one may lack the other's unit. None in doubt."""
    same = await maths.same(given, answer)
    if same is False and (measure := _MEASURE.fullmatch(answer.strip())):
        return await maths.same(given, measure[1]) or False
    return same


async def answers(problem: Problem, part: Part, work: str) -> bool:
    """Whether the work gives the part's answer, whoever vouches for that."""
    if not (answer := part["answer"]):
        return False
    if (await calculated(problem, part, work)).verdict == "right":
        return True
    return bool(await agrees(last_line(work), answer)) or await maths.gives(
        work, answer, problem["text"]
    )


async def is_a_step(problem: Problem, work: str) -> bool:
    return (await calculated(problem, current_part(problem), work)).verdict == "unfinished"


async def is_aside(turn: Turn, problem: Problem, checked: Work, work: str) -> bool:
    """Whether work that is wrong for the problem answers an easier one in the last reply."""
    if checked.verdict != "wrong" or not turn.history:
        return False
    # The reply may also quote a wrong step of theirs.
    theirs = "".join(problem.get("said", "").split())
    asked = [each for each in formulas(turn.history[-1]["replied"]) if "=" in each]
    for formula in asked[-MAX_ASIDES:]:
        if "".join(formula.split()) in theirs or not await maths.solve(formula):
            continue
        if (await maths.check_work(formula, work)).verdict in ("right", "unfinished"):
            return True
    return False


def offers_nothing(problem: Problem, said: str) -> bool:
    """Whether a message only states the problem or asks for help, whatever a model makes of it."""
    rest = said.replace(problem["text"], "").strip()
    if not rest or (message_kind.wants(rest) and not re.search(r"\d", rest)):
        return True
    # A number is expected, so a few everyday words cannot be the answer.
    numeric = re.search(r"\d", current_part(problem)["answer"] or problem["text"])
    if listed(problem["text"])[1] or (rest == said.strip() and not current_part(problem)["answer"]):
        return False
    return bool(numeric) and len(rest) > 2 and message_kind.is_empty(rest)


def last_line(work: str) -> str:
    return work.strip().rpartition("\n")[2]


def is_bare(work: str) -> bool:
    """Whether it is an answer with no steps."""
    return "\n" not in work.strip() and work.count("=") < 2 and read_answer(work) is not None


def is_only_an_answer(text: str) -> bool:
    """As "x = 6" is, though it looks like an equation to solve."""
    return bool(re.fullmatch(r"\s*[a-z]\s*=\s*-?[\d.]+\s*", text))


def is_their_own(work: str) -> bool:
    """Among other words, a single false line may be one that they only ask about or report."""
    return work.count("=") > 1 or message_kind.is_attempt(work) or is_wordless(work)


def is_wordless(text: str) -> bool:
    return not re.search(r"[a-z]{4}|[一-鿿]{3}", text, re.I)


def shows_working(work: str) -> bool:
    """Whether an attempt that no model has judged is more than a guess."""
    steps = bool(re.search("[=<>≤≥]", work) and _OPERATION.search(work))
    return not is_bare(work) and (steps or len(work) >= _REASONED)


def remark(texts: Texts, checked: Work, work: str) -> str:
    """Code's own words for what it calculated."""
    if checked.verdict == "unfinished":
        return texts("work_unfinished")
    if is_bare(work) or (checked.verdict == "wrong" and not checked.text):
        return texts(f"answer_{checked.verdict}")
    if checked.verdict == "wrong":
        return texts("first_wrong_step", number=checked.line, step=shorten(checked.text, 200))
    return texts("work_right" if shows_working(work) and not checked.text else "answer_right")


async def weigh(
    problem: Problem, part: Part, work: str, theirs: Verdict | None, checked: Work, reply: str
) -> tuple[Verdict | None, str]:
    """The verdict to record, and why the model's reply may not be sent, if it is overruled.

    A bare number may answer the model's own question about one step, so code never calls it wrong.
    """
    false_step = "=" in checked.text
    match checked.verdict, theirs:
        case "right", "so_far" if work.strip() in re.findall(r"[\d.]+", problem["text"]):
            return theirs, ""
        case "right", "wrong" | "so_far":
            return "right", "they have reached the right final answer"
        case "right", None:
            return "right", ""
        case "wrong", "right" | "so_far" if false_step:
            return "wrong", f"their step {shorten(checked.text, 80)} does not hold"
        case "wrong", "right":
            return "guess", "that is not the final answer. For a right step, the verdict is so_far"
        case "wrong", None if false_step and is_their_own(work):
            return "wrong", ""
        case "unfinished", "right":
            goes_on = reply.rstrip(" *_$").endswith(("?", "？"))
            return "so_far", "" if goes_on else "their steps hold, but they have not finished"
        case "unfinished", "wrong" if await maths.is_try(problem["text"], work):
            return "so_far", "every step of theirs holds"
        case "unfinished", None:
            return "so_far", ""
        case "unknown", _ if part["answer"] and work and not is_sure(part):
            return await _beside_specialist(problem, part, work, theirs), ""
    return theirs, ""


async def _beside_specialist(
    problem: Problem, part: Part, work: str, theirs: Verdict | None
) -> Verdict | None:
    """The specialist overrules no reply. Where the two disagree, nothing is closed or missed."""
    last = last_line(work)
    if theirs is None:
        return "right" if await maths.gives(last, part["answer"], problem["text"]) else None
    same = await agrees(last, part["answer"])
    if theirs == "wrong" and same:
        return "so_far"
    if theirs == "right" and same is False:
        if await maths.reaches("\n".join(part["solution"]), last):
            return "so_far"
        part["answer"], part["basis"], part["solution"] = shorten(last, 200), "", []
    return theirs
