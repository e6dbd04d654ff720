"""Checks the model's reply before it is sent, and writes the notes on its sources."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from graph import checks
from graph.checks import without_forged_notes
from graph.checks.judge import appeal
from graph.checks.verdict import LABELS
from graph.context.turn import Turn
from graph.conversation import history
from graph.conversation.briefing import Briefing
from graph.retrieval import sources
from graph.retrieval.lookup_tools import LookupTools
from graph.retrieval.sources import Source

# A "move" is one of coaching or of a drill, and a "solution" is a problem worked to its end.
Kind = Literal["answer", "move", "solution"]


@dataclass(frozen=True, slots=True)
class Checked:
    # Why the reply may not be sent. The model is told this and asked again.
    fault: str = ""
    gives_away: bool = False
    # The passages that it rests on.
    used: Sequence[Source] = ()
    # For the log: "passed" only if code or the judge could verify it.
    outcome: str = "unchecked"


def tidied(draft: str, passages: int) -> str:
    """The draft without forged closing notes, or labels of passages that do not exist."""

    def if_real(label: re.Match[str]) -> str:
        return label[0] if all(0 < n <= passages for n in checks.cited(label[0])) else ""

    return LABELS.sub(if_real, without_forged_notes(draft)).strip()


async def check(
    turn: Turn, brief: Briefing, toolbox: LookupTools, body: str, kind: Kind = "answer"
) -> Checked:
    """Check the reply by code. The judge model is asked only if code finds a fault."""
    exercise, found = brief.exercise, toolbox.sources
    if history.MARK.search(body):
        return Checked("It imitates the app's own text. Write plain words, or make a call.")
    if not any(map(str.isalnum, body)):
        return Checked()
    if await exercise.is_given_away(body):
        return Checked("It gives the open exercise's answer, with no call of coach.", True)
    if await exercise.is_missed(body):
        return Checked(f"It does not reach the right answer, {exercise.key}.")
    passages = [f"{source['section']}\n{source['text']}" for source in found]
    case = brief.question, body, passages, [*exercise.lines, *toolbox.computed]
    verdict = await checks.check_locally(*case)
    repeated = verdict.sources if verdict.outcome == "passed" else ()
    if verdict.outcome == "failed":
        # A tutor may write a false sum on purpose, to show why a method fails.
        verdict = await appeal(turn.models, verdict, *case)
    turn.log.detail.setdefault("checks", []).append([verdict.outcome, verdict.by, *verdict.reasons])
    if verdict.outcome in ("failed", "unchecked"):
        return Checked(" ".join(verdict.reasons))
    places = [number - 1 for number in checks.cited(body)] or repeated
    outcome = "passed" if verdict.outcome == "passed" else "unchecked"
    return Checked(used=[found[place] for place in places], outcome=outcome)


def judge_afterwards(
    turn: Turn, brief: Briefing, toolbox: LookupTools, body: str, checked: Checked
) -> None:
    """Call just before a reply is sent. If it needs a judge, that runs as background work."""


def source_notes(turn: Turn, used: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(sources.cite(turn.texts, each) for each in used))
