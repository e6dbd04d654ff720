"""The daily brief as Today and the API give it: plain text, and the page that each line opens."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from adapters.text import plain
from graph.brief import wording
from graph.brief.gather import Brief, MuchAsked, WeakQuestion
from graph.brief.wording import Kind
from graph.texts import Texts
from schedules.progress.slipping import Why

# In a chat, each line starts with an emoji.
_SIGN = re.compile(r"^\S+ ", re.M)


@dataclass(frozen=True, slots=True)
class BriefLine:
    kind: Kind
    text: str
    button: str
    path: str


@dataclass(frozen=True, slots=True)
class SlippingStudent:
    class_id: str
    # Their account's id or, if they have none, that of their row of the class list.
    student_id: str
    name: str
    why: Why
    text: str


def lines(texts: Texts, brief: Brief) -> list[BriefLine]:
    paths = {
        "care": "/#alerts" if brief.alerts else "/#weak",
        "questions": "/#questions",
        "plans": "/#waiting",
        "missing": "/work",
        "slipping": "/#slipping",
    }
    if brief.marking:
        first = max(brief.marking, key=lambda each: bool(each.count("doubtful")))
        paths["marking"] = f"/work/{first.assignment.id}/mark"
    if len(brief.collected) == 1:
        paths["missing"] = f"/work/{brief.collected[0].assignment.id}"
    match brief.teach_again:
        case WeakQuestion(assignment=assignment):
            paths["teach"] = f"/work/{assignment.id}/results"
        case MuchAsked(class_id=class_id):
            paths["teach"] = f"/classes/{quote(class_id, safe=':')}"
    return [
        BriefLine(kind, _SIGN.sub("", plain(text)), texts.plain(f"brief_open_{kind}"), paths[kind])
        for kind, text in wording.lines(texts, brief).items()
    ]


def slipping(texts: Texts, brief: Brief) -> list[SlippingStudent]:
    return [
        SlippingStudent(each.group.id, each.key, each.name, each.why, wording.reason(texts, each))
        for each in wording.in_order(brief.slipping)
    ]
