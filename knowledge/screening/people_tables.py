"""Finds a table of people with marks or contact details, however its columns were laid out.

A table is a run of rows that each have a few words and then a value. It is about people if its
header says so, or if enough of those words are names.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from knowledge.index.tokenize import is_chinese
from knowledge.screening.names import is_like_full_name, is_name

# The fewest rows that count under a header that names people and marks, and with no such header.
LEAST_ROWS, LEAST_BARE_ROWS = 2, 5
# A table up to this long, with a question beside it, is that question's data.
LONGEST_EXAMPLE = 12
# How many lines above a table may be its header or title, and how many may interrupt its rows.
NEARBY = 4
HIGHEST_MARK = 150
_LINE_CHARACTERS = 1000

_HAN = "\u3400-\u9fff"
_WORD = rf"[^\W\d_{_HAN}](?:[^\W_{_HAN}]|['’-](?=\w))+"
_CELL = re.compile(
    rf"""(?P<contact>(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+\.[\w.]+
        | (?<![\d.,])(?:(?:\+\d{{1,3}}[ -]?|0)\d{{1,4}}[ -]?\d{{3,4}}[ -]?\d{{3,4}}
            | 1[3-9]\d[ -]?[\d*]{{4}}[ -]?\d{{4}} | \(?\d{{3}}\)?[ .-]\d{{3}}[.-]\d{{4}}
            | \d{{17}}[\dXx])(?![\d.]\d|\d))
    | (?P<date>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}})
    | (?P<id>[A-Za-z]{{0,3}}\d{{5,}})
    | (?P<measure>\d+(?:\.\d+)?(?=[{_HAN}])(?!分(?!钟)))
    | (?P<number>\d+(?:\.\d+)?)(?:\ ?/\ ?\d+|%|分(?!钟))?
    | (?P<grade>(?<!\w)(?:[A-FU][+*-]?|(?i:pass|fail|merit|distinction|absent)
        | 优秀?|良好?|中等|不?[及合]格|缺考|[✓✗])(?![\w.、)']))
    | (?P<words>[{_HAN}]\ {{1,2}}[{_HAN}](?![{_HAN}]) | [{_HAN}·]+
        | {_WORD}(?:\ (?![\w.+-]{{1,64}}@){_WORD})*)
    | (?P<prose>[。?!=<>$_“"])""",
    re.VERBOSE,
)
_COLUMNS = re.compile(r"[|\t]|\S  ")
_VALUE = re.compile(r"\d+|@|\b[A-F]\b|[优良格]")
# A spreadsheet's row names its columns: "Name: Li Wei; Maths: 90".
_LABEL = re.compile(r"(?:^|; )([^:;]{1,80}): ")
# A blank to write a name in, a sentence, or a number in a cell of its own.
_NO_HEADER = re.compile(
    rf"__|[。?]|[{_HAN}]{{14}}|(?: [a-z]+){{4}}|\.$|(?:[|\t,]|  ) ?\d{{1,3}} ?(?:[|\t,]|  |$)"
)


def any_of(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})s?(?![a-z])|{chinese}", re.IGNORECASE)


_PEOPLE = any_of(
    r"(?:first|last|full|given|family|student) ?name|surname|forename|candidate"
    r"|(?:student|pupil|learner|child)(?!s? activit)",
    r"姓\s*名|[学學考]生(?!活动|人数)|学员|同学|[学學考座][号號]|准考证",
)
# Planets and elements have names too.
_NAME = any_of("name", "名字")
MARKS = any_of(
    r"mark|score|grade|gradebook|test|exam|quiz|mock|homework|hw|assignment|coursework|midterm"
    r"|attendance|gpa|maths?|english|physics|chemistry|biology",
    r"成[绩績]|[得总總评均]分|分[数數]|等[级第]|[排班校]名|名次|期[中末]|[月模]考|测验|考勤|作业"
    r"|[语語]文|[数數][学學]|英[语語]|物理|化学",
)
CONTACTS = any_of(
    r"phone|telephone|tel|mobile|e-?mail|address|contact|parent|guardian|wechat|qq",
    r"电话|電話|手机|联系|邮箱|[住地]址|家长|监护人|微信|身份证",
)
MEASURES = any_of(
    r"height|weight|mass|age|born|died|birth|year|reign|size|length|distance|time|price|cost|goal"
    r"|salary|hour|page|chapter|line|cm|kg|km",
    r"身高|体重|年龄|生卒|[生卒]年|年[份代]|朝代|在位|时间|距离|[单售]价|价格|工资|页|目录|次数|个数",
)
_ASKS = any_of(
    r"(?:find|calculate|work out|compute|draw|plot|estimate|compare|what (?:is|was)|how many)"
    r" (?:the|an?|their|each|students?|pupils?)|select \S+ from",
    r"(?<![要需请])求|计算(?![机题])|下列|多少|[如下]表(?:所示|是)|[中众]位?数是|\(\s*\)",
)


@dataclass(frozen=True, slots=True)
class _Row:
    at: int
    labels: str
    # It has words, as opposed to only a student number, but no sentence.
    is_worded: bool
    is_named: bool
    is_like_named: bool
    # The numbers and grades after its first words. A grade counts as 0.
    marks: list[float]
    has_number: bool
    has_contact: bool


def found_in(title: str, lines: Sequence[str]) -> bool:
    lines = [line[:_LINE_CHARACTERS] for line in lines]
    runs = _runs(lines)
    return any(_is_of_people(run, title, lines) for run in runs) or _lists_names(title, lines)


def _runs(lines: Sequence[str]) -> Iterator[list[_Row]]:
    run: list[_Row] = []
    for at, line in enumerate(lines):
        if row := _row(at, line):
            if run and at - run[-1].at > NEARBY:
                yield run
                run = []
            run.append(row)
    yield run


def _row(at: int, line: str) -> _Row | None:
    labels = _LABEL.findall(line) if "; " in line else []
    values = _LABEL.sub(" | ", line) if len(labels) > 1 else line
    words: list[str] = []
    marks: list[float] = []
    has_id = has_contact = has_number = has_prose = False
    for cell in _CELL.finditer(values):
        kind, text = cell.lastgroup, cell[0]
        is_long = len(text) > 12 if is_chinese(text) else text.count(" ") > 4
        if kind == "prose" or (kind == "words" and is_long):
            has_prose = True
            # A sentence ends the row, unless it is a comment in a column of its own.
            if not (words and _COLUMNS.search(values)):
                break
        elif kind == "words":
            words.append(text)
        elif kind in ("number", "grade") and (words or has_id):
            marks.append(float(cell["number"] or 0))
        has_id |= kind in ("id", "contact")
        has_contact |= kind == "contact"
        has_number |= kind in ("number", "grade")
    is_named, is_full = any(map(is_name, words[:4])), any(map(is_like_full_name, words[:4]))
    has_more = len(words) > 1 or has_number
    if not (marks or (words and has_id) or ((is_named or is_full) and has_more)):
        return None
    return _Row(
        at,
        " | ".join(labels),
        bool(words) and not has_prose,
        is_named,
        is_full,
        marks,
        has_number,
        has_contact,
    )


def _is_of_people(run: list[_Row], title: str, lines: Sequence[str]) -> bool:
    if len(run) < LEAST_ROWS:
        return False
    first, last = run[0].at, run[-1].at
    # The header itself may have been taken for a row, and so may the titles above it.
    above = lines[max(first - NEARBY, 0) : first]
    labels = next((row.labels for row in run[: NEARBY + 1] if " | " in row.labels), "")
    header = labels or " | ".join(filter(_is_header, [*above, *lines[first : first + NEARBY]]))
    about = " | ".join([title, header, *(line for line in above if len(line) < 60)])
    of_people, of_marks = bool(_PEOPLE.search(header)), bool(MARKS.search(about))
    is_headed = of_people or bool(_NAME.search(header))
    has_names = sum(row.is_named for row in run) >= max(LEAST_ROWS, len(run) * 0.3)
    if is_headed or (of_marks and not above and not labels):
        least = LEAST_ROWS if is_headed and of_marks else LEAST_BARE_ROWS
        has_names |= sum(row.is_like_named for row in run) >= max(least, len(run) * 0.7)

    contacts = [row for row in run if row.has_contact]
    if sum(row.is_named or row.is_like_named for row in contacts) > LEAST_ROWS:
        return True
    if is_headed and (len(contacts) >= LEAST_ROWS or (has_names and CONTACTS.search(header))):
        return True

    beside = [*above, *lines[last + 1 : last + 1 + NEARBY]]
    beside += [line for line in lines[first : last + 1] if not _COLUMNS.search(line) and not labels]
    asks = any(_ASKS.search(line) and not _is_column_names(line) for line in beside)
    if asks and len(run) <= LONGEST_EXAMPLE:
        return False
    marked = [row for row in run if row.marks]
    if is_headed and MARKS.search(header):
        numbered = sum(row.has_number for row in run)
        return numbered >= LEAST_ROWS if has_names else len(marked) > LEAST_ROWS
    if MEASURES.search(header or about) and not of_marks:
        return False
    low = [row for row in marked if min(row.marks) <= HIGHEST_MARK]
    if of_people and sum(row.is_worded for row in low) >= LEAST_BARE_ROWS:
        return True
    # Numbers that only ever rise are the pages in a table of contents.
    if not (is_headed or of_marks) and all(a.marks[-1] <= b.marks[-1] for a, b in pairwise(low)):
        return False
    least = LEAST_ROWS + 1 if is_headed or of_marks else LEAST_BARE_ROWS
    return has_names and len(low) >= max(least, len(run) / 2)


def _is_column_names(line: str) -> bool:
    return _is_header(line) and bool(_COLUMNS.search(line))


def _is_header(line: str) -> bool:
    if _NO_HEADER.search(line):
        return False
    return len(line) < 400 and bool(_PEOPLE.search(line) or _NAME.search(line))


def _lists_names(title: str, lines: Sequence[str]) -> bool:
    """Whether people run along a line, each with a mark beside or below them."""
    for at, line in enumerate(lines):
        if len(_VALUE.findall(" ".join(lines[at : at + 2]))) < LEAST_BARE_ROWS - 1:
            continue
        words = {cell[0] for cell in _CELL.finditer(line) if cell.lastgroup == "words"}
        if line.istitle() and len(words) == 1:
            words = set(line.split())
        if len(words) < LEAST_BARE_ROWS or sum(map(len, words)) > 20 * len(words):
            continue
        count = sum(map(is_name, words))
        if count < max(LEAST_BARE_ROWS - 1, len(words) * 0.4):
            continue
        around = " | ".join([title, *lines[max(at - NEARBY, 0) : at + NEARBY]])
        if count <= LONGEST_EXAMPLE and _ASKS.search(around):
            continue
        if MEASURES.search(around) and not MARKS.search(around):
            continue
        if any(_count_values(each) >= count for each in lines[at : at + 2]):
            return True
    return False


def _count_values(line: str) -> int:
    return sum(
        cell.lastgroup in ("grade", "contact") or 0 < float(cell["number"] or 0) <= HIGHEST_MARK
        for cell in _CELL.finditer(line)
    )
