"""An exam paper or a worksheet to its questions. Notes and lesson plans give none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from knowledge.errors import Reason
from knowledge.exams.choices import choose, has_parts, letters_in, settle, split_options, squeeze
from knowledge.exams.keys import Solution, choice_in, labelled, one_a_line
from knowledge.exams.numbering import NUMBER, SCORE, Item, Line, items, joined
from knowledge.exams.questions import Parsed, Question, points_in, subject_in, year_in
from knowledge.types import Block

_KINDS = (
    r"(?:选择|[单多]选|填空|解答|判断|计算|简答|问答|证明|实验|应用"
    r"|作图|综合|论述|[选必]考|编程|材料分析)题"
    r"|单项选择|单项填空|完形填空|阅读理解|multiple[ -]choice|short[ -]answer|true or false"
    r"|fill in the blanks?"
)
_KIND = re.compile(_KINDS, re.IGNORECASE)
_ORDINAL = re.compile(r"([一二三四五六七八九十]{1,2})\s*[、.．]|(?:Part|Section) ([A-Z]+|\d+)\b")
_SECTION = re.compile(
    rf"(?:[(（][一二三四五六][)）]|[IVX]+\.)?\s*非?(?:{_KINDS})(?:\s*[:：(（].*)?$"
    r"|第\s*[ⅠⅡⅢIV一二三四]+\s*(?:卷|部分|节)",
    re.IGNORECASE,
)
_NOTICE = re.compile(r"(?:注意事项|考生须知|答题须知|Instructions(?: to \w+)?)\s*(?:[:：]|$)", re.I)
_NOTICE_LINES = 40
_RULES = re.compile("答题卡|准考证|答题纸|考试结束|本试卷|answer sheet|your name", re.IGNORECASE)
_KEY = re.compile(
    r"(?:[^。，,【]{0,40}(?:参考答案|答案[与及和](?:试题"
    r"|详细)?解析|(?:试[卷题]|练习)答案|answer key)"
    r"|[【\[]?(?:参考)?答案(?:解析)?|answers|solutions|key|mark scheme)"
    r"(?:[与及和].{2,6})?[】\]]?\s*(?:[(（].{0,20}[)）])?\s*(?:[:：]\s*(?P<rest>1\s*[-~～.．、—–].*)?)?",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"试[卷题]|考试|测[试验]|[月联模]考|练习|习题|真题|[甲乙]卷"
    r"|(?<![a-z])(?:exam(?:ination)?|paper|quiz|test|worksheet|homework|problem set)(?![a-z])",
    re.IGNORECASE,
)
_NOT_A_PAPER = re.compile(
    r"教案|教学设计|计划|通知|安排|大纲|技巧|lesson|plan\b|syllabus|tips", re.I
)
_ASKS = re.compile(
    r"[?？]|[(（][\s$]*(?:\\quad)?[\s$]*[)）]|__|下列|[，,。.]\s*(?:求|则)|^(?:求|计算|证明|解方程|已知)"
    r"|^(?:find|calculate|prove|solve|simplify|evaluate|explain|show that|which|choose)\b",
    re.IGNORECASE | re.MULTILINE,
)
_WORK = re.compile(r"[=$]|[(（]\s*1\s*[)）]|简述|试述|说明|写出|为什么")
_SHARED = re.compile(
    r"(?:完成|回答|questions)\s*第?\s*(?P<first>\d+)\s*(?:[-~～—–－至、]|to|and)+\s*(?P<last>\d+)"
    r"|(?:完成|回答)\s*(?:下面|下列|后面)的?[小各]题|read the (?:following )?(?:passage|text)",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r".{0,24}第\s*\d+\s*页[\s,，/(（]*共\s*\d+\s*页[)）]?|Page \d+(?: of \d+)?"
    r"|[|\s:-]*\|\s*-{3}[|\s:-]*"
)
_RUN_ON = re.compile(r"(?<=[\s。])(\d{1,3})\s?(?:．|\.(?!\d))")
# A teacher's copy has the key in the brackets, but P(A) is no key.
_BRACKETED = re.compile(r"(?<![A-Za-z])[(（]\s*([A-H]{1,4})\s*[)）]\s*[。.]?$")


@dataclass
class _Section:
    heading: str
    lines: list[Line] = field(default_factory=list)
    key: bool = False

    @property
    def ordinal(self) -> str:
        found = _ORDINAL.match(self.heading)
        return found[0][:-1].strip() if found and found[1] else found[0] if found else ""


@dataclass
class _Draft:
    item: Item
    section: _Section
    passage: list[Line]
    solution: Solution


def split_paper(blocks: Sequence[Block], name: str) -> Parsed:
    lines = list(_lines(blocks))
    problems: list[Reason] = []
    drafts: list[_Draft] = []
    place = -1
    for section in _sections(lines):
        if section.key:
            place = _match_key(section, drafts, place, problems)
        else:
            drafts += _drafts(section, drafts[-1].item.number if drafts else 0)
    head = _head(lines)
    title = next((text for text in head if _TITLE.search(text)), "")
    about = "\n".join([title, *head, name])
    pairs = [(draft, _question(draft, problems)) for draft in drafts]
    pairs = [(draft, question) for draft, question in pairs if question.stem or question.options]
    certain = [_is_certain(*pair) for pair in pairs]
    asking = sum(
        sure or bool(_ASKS.search(question.stem))
        for sure, (_, question) in zip(certain, pairs, strict=True)
    )
    titled = _TITLE.search(f"{title} {name}") and not _NOT_A_PAPER.search(f"{head[:1]} {name}")
    whole = asking * 2 >= len(pairs) if titled else sum(certain) >= 0.75 * len(pairs)
    subject, year = subject_in(about), year_in(about)
    questions = [
        replace(question, subject=subject, year=year, paper=title)
        for sure, (_, question) in zip(certain, pairs, strict=True)
        if sure or whole
    ]
    return Parsed(questions, problems if questions else [])


def _is_certain(draft: _Draft, question: Question) -> bool:
    """Whether this is a question even in a document that is not a paper."""
    asks = _ASKS.search(question.stem)
    kind = _KIND.search(draft.section.heading)
    counted = re.search(r"\d\s*(?:分|小?题|marks|points)", draft.section.heading)
    advice = re.search("技巧|方法|策略|要点|tips", draft.section.heading, re.IGNORECASE)
    return bool(
        draft.solution.answer
        or (question.options and (asks or kind))
        or (asks and SCORE.match(draft.item.text))
        or (kind and not advice and (asks or counted or _WORK.search(question.stem)))
    )


def _lines(blocks: Sequence[Block]) -> Iterator[Line]:
    code, unfinished = False, ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        text, unfinished = unfinished + block.text, ""
        # A long line may have been cut into several blocks.
        if following and following.page == block.page and not (block.level or following.level):
            text, _, unfinished = text.rpartition("\n")
            if not text:
                continue
        for part in text.removesuffix("\n").split("\n"):
            code ^= part.lstrip().startswith("```")
            if not _FOOTER.fullmatch(part.strip()):
                yield Line(part.rstrip(), block.page, block.level is not None, code)


def _head(lines: list[Line]) -> list[str]:
    """The lines above the first section or question, where the title is."""
    head: list[str] = []
    for text in filter(None, (line.text.strip(" *#\u3000") for line in lines[:30])):
        if (NUMBER.match(text) or _ORDINAL.match(text) or _NOTICE.match(text)) or len(head) > 5:
            break
        if len(text) <= 80 and "。" not in text:
            head.append(text)
    return head


def _sections(lines: list[Line]) -> list[_Section]:
    sections = [_Section("")]
    numbered = False
    for index, line in enumerate(lines):
        text = line.text.strip(" \t*#\u3000")
        coming = (other.text for other in lines[index + 1 : index + 8] if other.text.strip())
        if line.code or not text:
            sections[-1].lines.append(line)
        elif numbered and (key := _KEY.fullmatch(text)) and _opens_key(key, next(coming, "")):
            sections.append(_Section(text, [Line(key["rest"] or "", line.page)], key=True))
        elif start := NUMBER.match(line.text):
            numbered = True
            if _ends_notice(sections[-1], start):
                sections.append(_Section(""))
            sections[-1].lines.append(line)
        elif _is_heading(text, line, next(coming, "")):
            # A key may put its first answers on the line of its heading.
            rest = re.search(r"(?<=[\s:：])1\s*[-~～.．、—–].*", text) if sections[-1].key else None
            sections.append(_Section(text, [Line(rest[0])] if rest else [], sections[-1].key))
        else:
            sections[-1].lines.append(line)
    asked: set[str] = set()
    for section in sections:
        # Where each section has its own key, a new section goes back to asking.
        if section.key and section.ordinal and asked and section.ordinal not in asked:
            bodies = [labelled(item.text).body for item in items(section.lines)[1]]
            section.key = not (bodies and all(_ASKS.search(body) for body in bodies))
        if not section.key and section.ordinal:
            asked.add(section.ordinal)
    return sections


def _ends_notice(section: _Section, start: re.Match[str]) -> bool:
    """Whether the first question follows the rules of the exam with no heading between."""
    if section.key or start["bare"] not in (None, "1"):
        return False
    opening = section.lines[:_NOTICE_LINES]
    rules = [line for line in opening if (found := NUMBER.match(line.text)) and found["bare"]]
    if _NOTICE.match(section.heading):
        return bool(rules) or not start["bare"]
    return bool(rules and _RULES.search(rules[0].text))


def _opens_key(key: re.Match[str], coming: str) -> bool:
    if key["rest"] or re.search("参考答案$|解析$|key$", key[0], re.IGNORECASE):
        return True
    coming = coming.strip(" *#")
    opens = re.match(r"\||题号|\d+\s*[-~～—–]\s*\d+.{0,3}[A-H]", coming) or _SECTION.match(coming)
    if "【" in key[0]:
        return bool(opens)
    return bool(opens or NUMBER.match(coming) or _ORDINAL.match(coming))


def _is_heading(text: str, line: Line, coming: str) -> bool:
    if _NOTICE.match(text) or _SECTION.match(text):
        return True
    if _ORDINAL.match(text):
        # A quoted document has its own 一、二、三, with prose under them.
        opens = NUMBER.match(coming) or _SHARED.search(coming)
        return bool(_KIND.search(text) or opens or re.search(r"\d\s*分|阅读|写作", text))
    inside = re.match(r"[A-H][.．、)]|[(（【]|材料|答案|解析|Answer|Solution", text)
    return line.heading and not inside and not _SHARED.search(text)


def _drafts(section: _Section, after: int) -> Iterator[_Draft]:
    opening, found = items(section.lines, after)
    notice = _NOTICE.match(section.heading)
    shared = _SHARED.search(f"{section.heading}\n{joined(opening)}")
    reading = re.search("阅读|完形|reading|passage|cloze", section.heading, re.IGNORECASE)
    passage = opening if shared or reading else []
    for item in found:
        if shared and shared["last"] and item.number > int(shared["last"]):
            passage = []
        cut = _next_passage(item)
        own, coming = Item(item.number, item.lines[:cut]), item.lines[cut:]
        solution = labelled(own.text)
        rule = notice or (not after and _RULES.search(own.text[:80]))
        if not rule or solution.answer or split_options(solution.body)[1]:
            yield _Draft(own, section, passage, solution)
        if coming:
            passage, shared = coming, _SHARED.search(joined(coming))


def _next_passage(item: Item) -> int:
    """The line of this item at which the passage for the next questions begins."""
    lines = item.lines
    rest = joined(lines[1:])
    found = _SHARED.search(rest)
    if not found or (found["first"] and int(found["first"]) != item.number + 1):
        return len(lines)
    cut = len(lines) - 1
    while cut > 1 and not _SHARED.search(joined(lines[cut : cut + 3])):
        cut -= 1
    before = joined(lines[:cut])
    if not found["first"] and has_parts(joined(lines[cut:])) and not split_options(before)[1]:
        return len(lines)
    if not re.match(r"\W*(?:阅读|读|read)", lines[cut].text, re.IGNORECASE):
        # The instruction closes the passage, which began after the last option or answer.
        for index in range(cut - 1, -1, -1):
            if re.search(r"(?<![A-Za-z])[C-E][.．、]|【(?:答案|解析)】", lines[index].text):
                return index + 1
        while cut > 1 and lines[cut - 1].text.strip():
            cut -= 1
    return cut


def _match_key(section: _Section, drafts: list[_Draft], place: int, problems: list[Reason]) -> int:
    """Gives each entry to the next question with its number. Returns where that left off."""
    lines = list(one_a_line(section.lines, problems))
    same = [
        index
        for index, draft in enumerate(drafts)
        if section.ordinal and draft.section.ordinal == section.ordinal
    ]
    numbered: dict[int, list[int]] = {}
    for index, draft in enumerate(drafts):
        numbered.setdefault(draft.item.number, []).append(index)
    for entry in items(lines, drafts[place].item.number if place >= 0 else 0)[1]:
        fitting = numbered.get(entry.number, [])
        fitting = [index for index in fitting if index in same] or fitting
        if not fitting:
            problems.append(
                Reason(
                    f"The key answers question {entry.number}, which was not found.",
                    f"答案中有第 {entry.number} 题，但没有找到这道题。",
                )
            )
            continue
        place = next((index for index in fitting if index > place), fitting[0])
        own, given = drafts[place].solution, labelled(entry.text)
        # Worked solutions often repeat the question before they answer it.
        start = squeeze(SCORE.sub("", own.body))[:20]
        repeated = len(start) > 5 and squeeze(SCORE.sub("", given.body)).startswith(start)
        answer = given.answer or ("" if repeated else given.body)
        if own.answer and not letters_in(answer):
            given.analysis = f"{answer}\n{given.analysis}".strip()
        own.answer = own.answer or answer
        own.analysis = own.analysis or given.analysis
        own.points = own.points or given.points
    return place


def _question(draft: _Draft, problems: list[Reason]) -> Question:
    solution = draft.solution
    score = SCORE.match(solution.body)
    body = solution.body[score.end() if score else 0 :].strip()
    stem, options = split_options(body)
    answer, analysis = solution.answer, solution.analysis
    if options and not choose(answer, options):
        key, rest = choice_in(solution)
        if has_parts(body) and not letters_in(key) and (answer or not has_parts(stem)):
            stem, options = body, {}
        else:
            answer, analysis = key, rest
    if options and not answer and (filled := _BRACKETED.search(stem)) and not stem.isascii():
        stem, answer = stem[: filled.start()] + "（ ）", filled[1]
    lines = [*draft.passage, *draft.item.lines]
    where = Reason(f"Question {draft.item.number}", f"第 {draft.item.number} 题")
    return Question(
        number=str(draft.item.number),
        subject="",
        stem=f"{joined(draft.passage)}\n\n{stem}".strip(),
        options=options,
        answer=settle(answer, options, where, problems),
        analysis=analysis,
        knowledge_points=points_in(solution.points),
        source_pages=sorted({line.page for line in lines if line.page and line.text.strip()}),
    )


def split_group(text: str) -> list[Question]:
    """The questions of a passage that comes with them as one text, perhaps on one line."""
    marks = list(_RUN_ON.finditer(text))
    numbers = {int(mark[1]) for mark in marks}
    text = _RUN_ON.sub(
        lambda mark: "\n" * bool({int(mark[1]) - 1, int(mark[1]) + 1} & numbers) + mark[0], text
    )
    passage, found = items([Line(line) for line in text.split("\n")])
    return [
        _question(_Draft(item, _Section(""), passage, Solution(item.text)), []) for item in found
    ]
