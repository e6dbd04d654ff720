"""Question sheets: a question a row, in a spreadsheet or in JSON lines."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from knowledge.errors import Reason
from knowledge.exams.choices import LETTERS, has_parts, letters_in, settle, split_options, truth
from knowledge.exams.numbering import NUMBER, SCORE
from knowledge.exams.papers import split_group
from knowledge.exams.questions import Parsed, Question, plain, points_in, subject_in, year_in
from knowledge.readers.sheets import json_records, loose_json, tables
from knowledge.types import Block

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl")
_HEADER_ROWS = 30
# The date of an export is not the year of its questions.
STAMP = re.compile(r"\W*(?:exported|generated|created|printed|导出|生成|打印|制表)", re.IGNORECASE)
# Where a sheet has two columns for one field, the earlier name here wins.
_NAMES = {
    "stem": "题干 题干内容 题目内容 试题内容 题目 试题 问题 题目描述 题目名称 "
    "stem questiontext questionstem question questions problem prompt",
    "number": "题号 题目编号 序号 编号 questionnumber questionno number no num # q id",
    "options": "选项 备选项 备选答案 选项内容 options choices answeroptions answerchoices",
    "answer": "正确答案 标准答案 参考答案 答案 正确选项 "
    "correctanswer correctanswers correctoption answerkey answer answers correct key ans",
    "analysis": "解析 答案解析 试题解析 题目解析 详解 解答 分析 解释 "
    "analysis explanation solution rationale",
    "points": "知识点 考点 标签 knowledgepoints knowledgepoint topics topic tags",
    "subject": "学科 科目 课程 subject course",
    "year": "年份 年度 年 year",
    "paper": "试卷 试卷名称 卷别 来源 paper exam source",
    "type": "题型 题目类型 类型 type questiontype",
    "passage": "材料 阅读材料 passage",
} | {
    letter: " ".join(
        [letter.lower(), f"{letter.lower()}选项", f"答案{letter.lower()}"]
        + [
            f"{word}{mark}"
            for word in ("选项", "option", "choice", "opt", "answer")
            for mark in (letter.lower(), place)
        ]
    )
    for place, letter in enumerate(LETTERS, 1)
}
_FIELDS = {
    word: (key, rank) for key, words in _NAMES.items() for rank, word in enumerate(words.split())
}

Row = dict[str, object]


def read_sheet(content: bytes, name: str, blocks: Sequence[Block] = ()) -> Parsed:
    problems: list[Reason] = []
    jsonl = PurePosixPath(name).suffix.lower() == ".jsonl"
    rows = _json_rows(content, name, problems) if jsonl else _table_rows(content, name, problems)
    questions: list[Question] = []
    sheets: set[str] = set()
    for where, title, row in rows:
        sheets.add(title.rpartition("\n")[2])
        about = f"{title}\n{name}"
        for question in _questions(row, where, problems):
            questions.append(
                replace(
                    question,
                    number=question.number or str(len(questions) + 1),
                    subject=question.subject or subject_in(about),
                    year=question.year or year_in(f"{question.paper}\n{about}"),
                    paper=question.paper or title.partition("\n")[0],
                )
            )
    if questions:
        asked = [Block(f"{question.text}\n\n") for question in questions]
        blocks = [*asked, *_other_sheets(blocks, sheets)]
    return Parsed(questions, problems if sheets or not jsonl else [], blocks)


def _other_sheets(blocks: Sequence[Block], taken: set[str]) -> Iterator[Block]:
    """The sheets of a workbook that hold no questions. Each begins with its name as a heading."""
    other = False
    for block in blocks:
        other = block.text not in taken if block.level else other
        if other:
            yield block


def _columns(header: list[str]) -> dict[str, int]:
    """Each field's column, or nothing if this is not the header of a question sheet."""
    found = []
    for index, cell in enumerate(header):
        text = plain(cell[:80]).lower()
        whole = re.sub(r"[\s_*.:()-]", "", text)
        short = re.sub(r"\(.*\)|\[.*\]|[\s_*.:-]", "", text).partition("/")[0]
        if known := _FIELDS.get(whole) or _FIELDS.get(short):
            found.append((known[1], index, known[0]))
    columns = {key: index for _, index, key in sorted(found, reverse=True)}
    answered = columns.keys() & {"answer", "options"} or {"A", "B"} <= columns.keys()
    return columns if "stem" in columns and (answered or "题型" in header) else {}


def _lacks_stem(header: list[str]) -> bool:
    columns = _columns(["question", *header]).keys()
    return "answer" in columns and ("options" in columns or {"A", "B"} <= columns)


def _table_rows(
    content: bytes, name: str, problems: list[Reason]
) -> Iterator[tuple[Reason, str, Row]]:
    sheets = tables(content, name)
    for sheet, rows in sheets:
        top = next((i for i, row in enumerate(rows[:_HEADER_ROWS]) if _columns(row)), None)
        if top is None:
            if any(map(_lacks_stem, rows[:_HEADER_ROWS])):
                problems.append(Reason.of("file_no_question_column", name=sheet or name))
            continue
        header, columns = rows[top], _columns(rows[top])
        width = max(index for index, cell in enumerate(header) if cell.strip()) + 1
        lone = (set(filter(None, map(str.strip, row))) for row in rows[:top])
        titles = [min(cells) for cells in lone if len(cells) == 1 and not STAMP.match(min(cells))]
        title = "\n".join([*(titles or [""]), sheet])
        for place, cells in enumerate(rows[top + 1 :], top + 2):
            where = Reason.of("file_place_row", number=place)
            if len(sheets) > 1:
                where = Reason.of("file_place_row_of_sheet", number=place, sheet=sheet)
            filled = sum(bool(cell.strip()) for cell in cells)
            if not filled or cells == header:
                continue
            row: Row = {key: cells[index] for key, index in columns.items() if index < len(cells)}
            if filled == 1 and cells[0].strip() and columns["stem"]:
                continue  # A section's name, or a note under the table.
            if name.lower().endswith("sv") and any(cell.strip() for cell in cells[width:]):
                problems.append(Reason.of("file_extra_cells", where=where))
                continue
            yield where, title, row


def _json_rows(
    content: bytes, name: str, problems: list[Reason]
) -> Iterator[tuple[Reason, str, Row]]:
    for where, record in json_records(content, name):
        if not isinstance(record, dict):
            problems.append(Reason.of("file_not_a_json_object", where=where))
        elif columns := _columns(list(record)):
            values = list(record.values())
            yield where, "", {key: values[index] for key, index in columns.items()}
        else:
            problems.append(Reason.of("file_incomplete_record", where=where))


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    # pandas writes an empty cell as NaN.
    blank = value is None or (isinstance(value, float) and not math.isfinite(value))
    return "" if blank else str(value).strip()


def _whole(value: object) -> str:
    """A count or a year, which a spreadsheet may have saved as 1.7E+01."""
    text = plain(_text(value))
    return f"{float(text):g}" if re.fullmatch(r"\d(?:\.\d+)?[eE]\+?0?\d", text) else text


def _structure(value: object) -> object:
    """A cell that holds a JSON list or object, or Python's spelling of one, as that."""
    if not isinstance(value, str) or not re.match(r"\s*[\[{]", value) or len(value) > 20_000:
        return value
    if (parsed := loose_json(value)) is not None:
        return parsed
    try:
        return ast.literal_eval(value.strip()) if re.match(r"\s*[\[{]'", value) else value
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return value


def _options(row: Row) -> dict[str, str]:
    given = _structure(row.get("options"))
    if isinstance(given, dict):
        keys = [letters_in(str(key)) for key in given]
        labels = keys if all(keys) else list(LETTERS)
        pairs = dict(zip(labels, given.values(), strict=False))
    elif isinstance(given, list):
        texts = (item.get("text", item) if isinstance(item, dict) else item for item in given)
        pairs = dict(zip(LETTERS, texts, strict=False))
    elif text := _text(given):
        if marked := split_options(text)[1]:
            return {letter: option.rstrip("|,，").strip() for letter, option in marked.items()}
        separator = next((mark for mark in "\n|；;，," if mark in text), "\n")
        pairs = dict(zip(LETTERS, text.split(separator), strict=False))
    else:
        pairs = {letter: row.get(letter) for letter in LETTERS}
    options = {letter: _text(value) for letter, value in pairs.items() if _text(value)}
    bare = {
        letter: re.sub(rf"(?i)^[(（]?{letter}\s*[.．、:：)）]\s*", "", text)
        for letter, text in options.items()
    }
    # "A. Lincoln" keeps its initial unless the other options are labelled too.
    return bare if all(bare[letter] != options[letter] for letter in options) else options


def _questions(row: Row, where: Reason, problems: list[Reason]) -> list[Question]:
    stem = _text(row.get("stem"))
    if not stem:
        problems.append(Reason.of("file_no_question", where=where))
        return []
    number = _whole(row.get("number"))
    counted = re.fullmatch(r"(?i)(?:第|Q)?\s*0*(\d+)(?:\.0*|、|\s*题)?", number)
    number = counted[1] if counted else number
    lead = NUMBER.match(stem)
    if lead and not re.match(r"\.(?!\d{4}\s*年)\d|、\d+、", stem[lead.end() - 1 :]):
        printed = lead["bare"] or lead["named"] or lead["chinese"]
        number = number if counted or not printed else plain(printed)
        stem = stem[lead.end() :]
    score = SCORE.match(stem)
    stem = stem[score.end() if score else 0 :].strip()
    key, options = _structure(row.get("answer")), _options(row)
    # The interval [1, 2] is an answer as it stands.
    listed = isinstance(key, list) and (options or all(isinstance(part, str) for part in key))
    answer = _text(key if listed else row.get("answer"))
    subject = _text(row.get("subject"))
    base = Question(
        number=number,
        subject=subject_in(subject) or subject,
        stem=stem,
        options=options,
        answer="",
        analysis=_text(row.get("analysis")),
        knowledge_points=points_in(_text(_structure(row.get("points")))),
        source_pages=[],
        year=year_in(re.sub(r"(?<=^\d)[,.\s]", "", _whole(row.get("year")))),
        paper=_text(row.get("paper")),
    )
    if not options and isinstance(key, list) and len(key) > 1:
        group = split_group(_text(row.get("stem")))
        if len(group) == len(key) and all(part.options for part in group):
            return [
                replace(
                    base,
                    number=part.number,
                    stem=part.stem,
                    options=part.options,
                    answer=settle(
                        _text(own),
                        part.options,
                        Reason.of("file_place_part", where=where, number=part.number),
                        problems,
                    ),
                )
                for part, own in zip(group, key, strict=True)
            ]
        if len(re.findall(r"(?<![A-Za-z])A\s?[.．]", stem)) > 1:
            problems.append(Reason.of("file_several_questions", where=where))
            return [base]
    kind = _text(row.get("type")).lower()
    if not options and (letters_in(answer) or not has_parts(stem)):
        stem, options = split_options(stem)
        if options and not letters_in(answer) and re.search("open|fill|解答|填空|简答", kind):
            stem, options = base.stem, {}
    judged = truth(answer)
    spelled = len(answer) > 1 or not answer.isascii() or re.search("判断|true", kind)
    if not options and judged is not None and spelled:
        options = {"A": "True", "B": "False"} if stem.isascii() else {"A": "对", "B": "错"}
    if not options and letters_in(answer) and re.search("choice|选", kind):
        problems.append(Reason.of("file_no_options", where=where))
        answer = ""
    stem = f"{_text(row.get('passage'))}\n\n{stem}".strip()
    answer = settle(answer, options, where, problems)
    return [replace(base, stem=stem, options=options, answer=answer)]
