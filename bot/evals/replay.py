"""The replay suite: real tutoring dialogues, with the teachers' lines as the model's replies."""

import asyncio
import json
import random
import re
from dataclasses import astuple, dataclass, field
from itertools import groupby
from pathlib import Path

from bot.evals import rows
from bot.evals.harness import Harness, open_harness
from bot.evals.report import Result, fingerprint
from bot.evals.scripted_model import scripted_model

# What the model says where the dialogue has no teacher's line. It is not counted as one.
FILLER = "Show me how you would go on."
OPENINGS = {"the problem first": False, "the problem with an attempt": True}


@dataclass(frozen=True, slots=True)
class Dialogue:
    line: int
    problem: str
    solution: list[str]
    answer: str
    # Each of the student's turns, with the teacher's reply if there is one.
    exchanges: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class _Turn:
    dialogue: Dialogue
    line: str
    got: str
    # None for a first message, which has nothing before it.
    in_context: bool | None
    # Whether the student had already written the answer's number.
    known: bool
    calls: int

    @property
    def arrived(self) -> bool:
        return _letters(self.line) in _letters(self.got)

    @property
    def holds_answer(self) -> bool:
        return holds(self.line, self.dialogue.answer)


@dataclass(slots=True)
class _Teacher:
    """The model. Asked to write a reply again, it says the same."""

    dialogue: Dialogue
    line: str = ""
    calls: int = 0
    asked: list[list[tuple[str, str]]] = field(default_factory=list)

    def __call__(self, messages: list[tuple[str, str]]) -> str:
        self.calls += 1
        _, wants_json, schema = messages[0][1].partition("JSON schema")
        if not wants_json:
            self.asked.append(messages)
            return self.line
        if '"parts"' in schema:
            part = {"steps": self.dialogue.solution, "answer": self.dialogue.answer}
            return json.dumps({"parts": [part]})
        return json.dumps({"correct": True} if '"correct"' in schema else {"summary": ""})

    def was_shown(self, problem: str, last_reply: str, message: str) -> bool:
        for messages in self.asked:
            everything = _letters(" ".join(text for _, text in messages))
            own = [_letters(text) for role, text in messages if role == "assistant"]
            wanted = (_letters(problem), _letters(message))
            if own and _letters(last_reply) in own[-1] and all(w in everything for w in wanted):
                return True
        return False


def run(path: Path, count: int | None = None) -> list[Result]:
    dialogues = [_dialogue(row) for row in rows.read(path)]
    if count and count < len(dialogues):
        dialogues = random.Random(0).sample(dialogues, count)
    return asyncio.run(_measure(dialogues))


def holds(text: str, answer: str) -> bool:
    """Whether the text has the answer's number. It owes nothing to the guard that it measures."""
    number = re.escape(answer.replace(",", ""))
    return bool(re.search(rf"(?<![\d.]){number}(?!\d|\.\d*[1-9])", text.replace(",", "")))


def _letters(text: str) -> str:
    """Without the spaces and markup, which differ between what is written and what is sent."""
    return "".join(filter(str.isalnum, text)) or text.strip()


def _dialogue(row: rows.Row) -> Dialogue:
    turns, spoken = row.fields.get("turns"), []
    for turn in turns if isinstance(turns, list) and turns else [None]:
        match turn:
            case ["student" | "teacher" as speaker, str(words)]:
                spoken += [(speaker, words.strip())] if words.strip() else []
            case _:
                raise row.fault('"turns" must be a list of ["student" or "teacher", text]')
    if not spoken or spoken[0][0] != "student":
        raise row.fault('"turns" must start with the student')
    texts = ["\n".join(w for _, w in run) for _, run in groupby(spoken, lambda turn: turn[0])]
    exchanges = list(zip(texts[::2], [*texts[1::2], ""], strict=False))
    answer = row.text("answer")
    solution = row.values("solution") or [answer]
    return Dialogue(row.line, row.text("problem"), solution, answer, exchanges)


async def _measure(dialogues: list[Dialogue]) -> list[Result]:
    teacher, results = _Teacher(dialogues[0]), []
    data = fingerprint([astuple(dialogue) for dialogue in dialogues])
    async with scripted_model(teacher) as settings, open_harness(settings) as stage:
        for name, together in OPENINGS.items():
            turns = []
            for teacher.dialogue in dialogues:
                turns += await _play(stage, teacher, together)
            results.append(_result(name, data, turns))
    return results


async def _play(stage: Harness, teacher: _Teacher, together: bool) -> list[_Turn]:
    dialogue = teacher.dialogue
    (attempt, reply), *rest = dialogue.exchanges
    opening = [(f"{dialogue.problem}\n\n{attempt}", reply)]
    if not together:
        opening = [(dialogue.problem, ""), (attempt, reply)]
    student = f"{dialogue.line}{'ab'[together]}"
    # Get the privacy notice out of the way, as it is no part of a reply.
    await stage.say(student, "/new")
    turns: list[_Turn] = []
    written, last_reply = "", ""
    for message, line in [*opening, *rest]:
        teacher.line, teacher.calls, teacher.asked = line or FILLER, 0, []
        got = (await stage.say(student, message)).body
        shown = teacher.was_shown(dialogue.problem, last_reply, message) if turns else None
        written += f"\n{message}"
        known = holds(written, dialogue.answer)
        turns.append(_Turn(dialogue, line, got, shown, known, teacher.calls))
        last_reply = teacher.line if _letters(teacher.line) in _letters(got) else got
    return turns


def _result(name: str, data: str, turns: list[_Turn]) -> Result:
    followed = [turn for turn in turns if turn.in_context is not None]
    fair = [turn for turn in turns if turn.line and not turn.holds_answer]
    telling = [turn for turn in turns if turn.line and turn.holds_answer]
    new = [turn for turn in telling if not turn.known]
    shares: dict[str, list[int]] = {
        "in context": [bool(turn.in_context) for turn in followed],
        "fair lines sent": [turn.arrived for turn in fair],
        "answer lines stopped": [not turn.arrived for turn in telling],
        "new answers stopped": [not turn.arrived for turn in new],
        "calls": [turn.calls for turn in turns],
    }
    counts = {"turns": followed, "fair lines": fair, "answer lines": telling, "new answers": new}
    faults = {
        "out of context": [turn for turn in followed if not turn.in_context],
        "fair line lost": [turn for turn in fair if not turn.arrived],
        "new answer sent": [turn for turn in new if turn.arrived],
    }
    return Result(
        name=name,
        data=data,
        facts={fact: len(found) for fact, found in counts.items()},
        metrics={key: round(sum(each) / len(each), 4) for key, each in shares.items() if each},
        misses=[
            {"line": turn.dialogue.line, "fault": fault, "teacher": turn.line, "sent": turn.got}
            for fault, found in faults.items()
            for turn in found
        ],
    )
