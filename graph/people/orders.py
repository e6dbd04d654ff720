"""Reads the words after /roster: "Tom's mum is a student", "追风少年 = 王小明"."""

import re
from dataclasses import dataclass, replace

from memory.people.roles import Role

MAX_ORDERS = 30
MAX_CHARACTERS = 2000
_ROLE = re.compile(
    r"(?P<who>.+?)(?:\s+(?:is|am|as)\s+(?:an?\s+|the\s+|our\s+)?|\s*(?:是|[设改]为|[:：=])\s*|\s+)"
    r"(?:(?P<student>student|pupil|学生)|(?P<observer>parent|observer|家长|旁听)"
    r"|(?:tutor|teacher|老师)(?:\s+(?:of\s+|for\s+)?(?P<after>.+))?)",
    re.I,
)
_TEACHES = re.compile(
    r"(?P<who>.+?)(?:\s+(?:is|am)\s+(?:an?\s+|the\s+|our\s+)?|\s*是\s*|\s+(?=[^\sa-z]+$))"
    r"(?P<before>[^\s不的是]{1,20}?)\s*(?:tutor|teacher|老师)",
    re.I,
)
_MATCH = re.compile(r"(?P<who>[^=＝]+?)\s*[=＝]\s*(?P<name>[^=＝]+)")
_NEGATED = re.compile(r"(?:不|\b(?:not?|no longer|isn't|is not)(?: an?| the)?)$", re.I)
_ASKING = ("who", "谁", "哪些人")


@dataclass(frozen=True, slots=True)
class Order:
    # An account's card or a real name; empty for the sender.
    who: str
    # Either a role, with a tutor's subject; or the name on the class list, or none to unmatch.
    role: Role | None = None
    subject: str = ""
    listed: str = ""


def read(text: str) -> list[Order]:
    """One for each line or clause, or none unless all are understood."""
    parts = [" ".join(each.split()).strip("。. ") for each in re.split(r"[\n;；]", text)]
    found = [_one(each) for each in parts if each] if len(text) <= MAX_CHARACTERS else []
    apart = [replace(one, who=who) for one in found if one for who in one.who.split("、")]
    return [] if None in found or len(apart) > MAX_ORDERS else apart


def _one(text: str) -> Order | None:
    if found := _TEACHES.fullmatch(text) or _ROLE.fullmatch(text):
        said, who = found.groupdict(), found["who"].removeprefix("把")
        subject = said.get("before") or said.get("after") or ""
        if _NEGATED.search(who) or _NEGATED.search(subject) or who.lower() in _ASKING:
            return None
        role: Role = (
            "observer" if said.get("observer") else "student" if said.get("student") else "tutor"
        )
        subject = "" if subject.lower() in ("a", "an", "the", "our") else subject
        return Order("" if who.lower() in ("i", "me", "我") else who, role, subject)
    if found := _MATCH.fullmatch(text):
        nobody = found["name"].lower() in ("nobody", "无")
        return Order(found["who"], listed="" if nobody else found["name"])
    return None
