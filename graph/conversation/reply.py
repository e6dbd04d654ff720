"""What code checks in the model's text before it is sent, and what it adds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from graph import checks
from graph.checks.judge import appeal
from graph.checks.verdict import LABELS
from graph.conversation import history
from graph.conversation.briefing import Briefing
from graph.retrieval import sources
from graph.retrieval.lookup_tools import Toolbox
from graph.state import Source
from graph.turn import FOOTERS, Turn


@dataclass(frozen=True, slots=True)
class Checked:
    # Why it may not be sent, for the model, which is asked again.
    fault: str = ""
    gives_away: bool = False
    # The passages that it rests on.
    used: Sequence[Source] = ()
    # For the log: "passed" only if code or the judge could verify it.
    outcome: str = "unchecked"


def tidied(draft: str, passages: int) -> str:
    """Less the lines that only code may write, and any label of a passage that does not exist."""

    def if_real(label: re.Match[str]) -> str:
        return label[0] if all(0 < n <= passages for n in checks.cited(label[0])) else ""

    return LABELS.sub(if_real, FOOTERS.sub("", draft)).strip()


async def check(turn: Turn, brief: Briefing, toolbox: Toolbox, body: str) -> Checked:
    """No model is asked unless code finds a fault."""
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
        verdict = await appeal(turn.services.models, verdict, *case)
    turn.detail.setdefault("checks", []).append([verdict.outcome, verdict.by, *verdict.reasons])
    if verdict.outcome in ("failed", "unchecked"):
        return Checked(" ".join(verdict.reasons))
    places = [number - 1 for number in checks.cited(body)] or repeated
    outcome = "passed" if verdict.outcome == "passed" else "unchecked"
    return Checked(used=[found[place] for place in places], outcome=outcome)


def with_sources(turn: Turn, body: str, used: Sequence[Source]) -> str:
    cited = dict.fromkeys(sources.cite(turn.texts, each) for each in used)
    return checks.with_footer(body, list(cited))
