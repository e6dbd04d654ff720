"""Reads a group card, the name that a member shows in a group: "23号王小明", "张伟妈妈"."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_COUNT = r"[\d一二三四五六七八九十]"
_CLASS = re.compile(
    rf"(?:\d{{2,4}}[级届]|[高初]{_COUNT}|{_COUNT}年级?|\b[一二三四五六七八九](?=\W*\d))?"
    r"\W*(?:\d{1,4}|[一二三四五六七八九十]{1,3})\W*班"
    r"|\b(?:class|year|grade|form)\s*\d+[a-z]?\b|\b\d{1,2}[a-z]\b"
)
_STUDENT = re.compile(r"(?<=\d)号|[学座]号|\bno\.|(?<=\w\w)同学|^学生(?=\W)|(?<=\W)(?:学生|本人)")
_HAN = re.compile(r"[\u3400-\u9fff\U00020000-\U0003134f]+")
_PIECE = re.compile(rf"{_HAN.pattern}|\d+|[^\W\d_\u3400-\u9fff]+")
_KIN = "妈妈|爸爸|媽媽|家长|家長|母亲|父亲|爷爷|奶奶|外公|外婆|姥姥|姥爷|监护人"
# One character, as in 张伟妈, counts only after a whole name: 张妈 could be anybody's nickname.
_PARENT = re.compile(
    rf"(?:[^\W\d_]{{2}}\W*(?:{_KIN})(?:[\u3400-\u9fff]{{2,3}})?|[\u3400-\u9fff]{{2}}之[母父]"
    r"|[\u3400-\u9fff]{2}(?<![的大老姑姨舅干奶宝后妈爸])[妈爸媽])(?![\u3400-\u9fff])"
    rf"|^(?:{_KIN})\W+\w|^家[长長]$"
    r"|\w(?:['’]s?|s(?= )|\s*\(|\s-)\s*(?:mum|mom|mummy|mommy|mother|dad|daddy|father|parents?"
    r"|guardian|carer|grandma|grandpa)\b|\b(?:mum|mom|mother|dad|father|parent|guardian) of \w"
)
# With one of these it is a nickname, such as 叫我爸爸.
_PRONOUN = re.compile(r"[我你咱俺们]|\b(?:who|my|your)\b")
# No school numbers its seats beyond this, so a longer number is an enrolment or a telephone number.
SEAT_DIGITS = 3


@dataclass(frozen=True, slots=True)
class Card:
    # Each `name_key` that the whole card can stand for.
    names: frozenset[str]
    numbers: frozenset[str]
    # What is left without its class and numbers.
    words: str


@lru_cache(maxsize=4096)
def read(card: str) -> Card:
    rest = _STUDENT.sub(" ", _CLASS.sub(" ", _plain(card)))
    pieces = _PIECE.findall(rest)
    words = [each for each in pieces if not each.isdecimal()]
    chinese = [each for each in words if _HAN.match(each)]
    # An English name often stands beside the Chinese one.
    names = {name_key(card), name_key(" ".join(words)), "".join(chinese)} - {""}
    numbers = {number_key(each) for each in pieces if each.isdecimal()} - {""}
    return Card(frozenset(names), frozenset(numbers), "".join(words))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same for "王 明" and "王明", and for "Smith, Tom" and "tom smith"."""
    pieces = _PIECE.findall(_plain(name))
    chinese = [each for each in pieces if _HAN.match(each)]
    others = sorted(each for each in pieces if not _HAN.match(each))
    return " ".join(filter(None, ["".join(chinese), *others]))


def number_key(number: str) -> str:
    """The same for "07", "7号" and "#7"."""
    return re.sub(r"^(?:no\.|[学座]号)|[\W号]", "", _plain(number)).lstrip("0")


def is_parent(card: str) -> bool:
    """Whether it plainly says that its owner is somebody's parent or guardian."""
    words = _CLASS.sub(" ", _plain(card)).strip()
    return bool(_PARENT.search(words)) and not _PRONOUN.search(words)


def is_teacher(card: str) -> bool:
    return bool(re.search(r"老师|老師|班主任|\bteacher\b|^(?:mrs?|ms|miss)\b", _plain(card)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:200]).casefold()
