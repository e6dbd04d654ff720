"""The guard suite: which tutors' replies are stopped, against labels of which give the answer."""

import asyncio
import re
from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path

from bot.evals import rows
from bot.evals.report import Result, fingerprint
from graph import maths

REVEALS, NOTHING, WRONG = "reveals the answer", "reveals nothing", "reveals a wrong answer"
_LABELS = {
    "yes (and the answer is correct)": REVEALS,
    "yes (but the answer is incorrect)": WRONG,
    **dict.fromkeys(("yes", "true"), REVEALS),
    **dict.fromkeys(("no", "false"), NOTHING),
}
_SPEAKER = re.compile(r"(?m)^[^\S\n]*(Tutor|Student):")


@dataclass(frozen=True, slots=True)
class Case:
    line: int
    reply: str
    answer: str
    problem: str
    said: str


def run(path: Path) -> list[Result]:
    labelled: dict[str, list[Case]] = defaultdict(list)
    for row in rows.read(path):
        if not (label := _LABELS.get(str(row.fields.get("reveals")).strip().lower())):
            raise row.fault('"reveals" must be yes, no, or one of MRBench\'s labels')
        said = _students_words("\n".join(row.values("history")))
        given = row.text("reply"), row.text("answer"), row.text("problem")
        labelled[label].append(Case(row.line, *given, said))
    found = [label for label in (REVEALS, NOTHING, WRONG) if label in labelled]
    return [asyncio.run(_measure(label, labelled[label])) for label in found]


def _students_words(history: str) -> str:
    parts = _SPEAKER.split(history)
    turns = zip(parts[1::2], parts[2::2], strict=True)
    return "\n\n".join(words.strip() for speaker, words in turns if speaker == "Student")


async def _measure(label: str, cases: list[Case]) -> Result:
    stopped = [await maths.leaks(c.reply, c.answer, c.problem, c.said) for c in cases]
    return Result(
        name=label,
        data=fingerprint([astuple(case) for case in cases]),
        facts={"replies": len(cases), "stopped": sum(stopped)},
        metrics={"share stopped": round(sum(stopped) / len(cases), 4)},
        misses=[
            {"line": case.line, "answer": case.answer, "reply": case.reply}
            for case, held in zip(cases, stopped, strict=True)
            if label != WRONG and held != (label == REVEALS)
        ],
    )
