"""Has a model write words around a record's sentences, and refuses any figure of its own."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from graph.context.services import Services
from graph.models import Models
from graph.reports import facts
from graph.roster import pupils
from graph.roster.pupils import Pupil
from graph.texts import Texts
from memory.people.roster import Class
from schedules.progress.student_record import Record

TRIES = 2
MAX_WISHES = 500
_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_FIGURE = re.compile(
    r"\d+|[%％]|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|dozen|half|twice|per ?cent|full marks"
    r"|one (?:day|assignment|mark|point)s?"
    r"|(?:top|bottom|first|second|third|last) (?:of|in) the class)\b"
    r"|(?!十分(?![钟的，。]))[零二两三四五六七八九十百][零一二三四五六七八九十百]*[多余]?个?"
    r"[分次天份名题道成倍周月项]|百分之|一半|过半|满分|[第前后][一二三四五六七八九十]+名|全班第",
    re.I,
)


class _Written(BaseModel):
    text: str = Field(min_length=1, max_length=3000)


async def for_parent(
    services: Services, models: Models, texts: Texts, group: Class, record: Record, wishes: str = ""
) -> tuple[str, bool]:
    """A letter as plain text, and whether a model worded it."""
    others = await services.database.read(_classmates, services, group, record)
    # A title can hold a name, as in "Corrections for Student B".
    known = {name: _unnamed(others, said) for name, said in facts.of(texts, group, record).items()}
    name, period = record.student.name, {"first": record.first, "last": record.today}
    whole = {"name": name, "period": texts.plain("letter_period", **period), **known}
    if known:
        task = _Task("report_parent", whole, _unnamed(others, wishes[:MAX_WISHES]), others)
        if written := await _by_model(models, texts, task, needs=[*known, "name"]):
            return written, True
    if not known:
        close = "letter_nothing"
    elif "missing" in known or record.standing.verdict in ("behind", "quiet", "not_begun"):
        close = "letter_catch_up"
    else:
        close = "letter_revise" if "weak" in known else "letter_keep_on"
    blocks = [
        texts.plain("letter_opening", name=name, period=whole["period"]),
        "\n".join(known.values()),
        texts.plain(close, name=name),
    ]
    return "\n\n".join(filter(None, blocks)), False


async def for_tutor(models: Models, texts: Texts, record: Record, known: Mapping[str, str]) -> str:
    """A model's reading of the facts that are listed under it, or ""."""
    if len(known) < 2:
        return ""
    task = _Task("report_student", {"name": record.student.name, **known}, "", [])
    return await _by_model(models, texts, task, needs=[])


@dataclass(frozen=True, slots=True)
class _Task:
    instructions: str
    # What each placeholder stands for.
    values: Mapping[str, str]
    wishes: str
    classmates: Sequence[Pupil]


async def _by_model(models: Models, texts: Texts, task: _Task, needs: Sequence[str]) -> str:
    if not models.has("main"):
        return ""
    told = models.instructions(task.instructions, language=texts.plain("language_name"))
    # Sent as JSON, so that a title cannot pose as instructions.
    given = {"placeholders": {f"{{{name}}}": said for name, said in task.values.items()}}
    asked = json.dumps({**given, "tutor_asks": task.wishes}, ensure_ascii=False)
    messages = [("system", told), ("user", asked)]
    for _ in range(TRIES):
        draft = await models.structured("main", messages, _Written, 30)
        if draft is None:
            break
        if not (fault := fault_in(draft.text, task.values, needs, task.classmates)):
            return _PLACEHOLDER.sub(lambda found: task.values[found[1]], _tidied(draft.text))
        again = models.instructions("retry", objections=fault)
        messages += [("assistant", draft.model_dump_json()), ("user", again)]
    return ""


def fault_in(
    text: str, values: Mapping[str, str], needs: Sequence[str], classmates: Sequence[Pupil]
) -> str:
    """Why a model's text cannot be used, or ""."""
    used, own = set(_PLACEHOLDER.findall(text)), _PLACEHOLDER.sub(" ", text)
    if unknown := used - set(values):
        return f"There is no placeholder {{{min(unknown)}}}."
    if lacking := [f"{{{name}}}" for name in needs if name not in used]:
        return f"It leaves out {', '.join(lacking)}."
    if pupils.in_words(classmates, own)[0]:
        return "It names another student."
    if figure := _FIGURE.search(own):
        return f'It has a figure of its own: "{figure[0]}". Only placeholders may hold one.'
    return ""


def _tidied(text: str) -> str:
    """A sentence that is put in has its own full stop."""
    return re.sub(r"(\{(?!name|period)\w+\})[.。，,；;]", r"\1", text.strip())


def _classmates(sql: Connection, services: Services, group: Class, record: Record) -> list[Pupil]:
    """Without anyone whose name is part of this student's own."""
    everyone = pupils.of_classes(sql, [group], services.tutors)
    return [each for each in everyone if each.student.name not in record.student.name]


def _unnamed(classmates: Sequence[Pupil], text: str) -> str:
    for name in pupils.in_words(classmates, text)[0]:
        text = re.sub(re.escape(name), "…", text, flags=re.I)
    return text
