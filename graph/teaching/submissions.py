"""Separates work handed in for marking from its task, and checks what code can check in it."""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass
from typing import Literal

from graph import maths
from graph.texts import Markdown, Texts, shorten

Kind = Literal["essay", "solution", "program"]

MAX_WORK = 8000
MAX_TASK = 400
KINDS: dict[Kind, str] = {
    "essay": r"essay|composition|paragraph|letter|story|writing|作文|文章|写作|短文|翻译",
    "program": r"program|code|script|function|程序|代码",
    "solution": r"solution|working|proof|解答|解题过程|解法|证明|过程",
}
_NOUN = "|".join([*KINDS.values(), r"answer|homework|work|答案|作业|题"])
_VERB = re.compile(
    r"(?:(?:please|can\s+you)\s+)?(?:mark|grade|score)\s+(?=my\b|this\b)"
    r"|(?:请|帮我|给我)*(?:批改(?:一下|下)?|[给帮](.{0,8}?)打个?分)",
    re.I,
)
_LEAD = re.compile(
    rf"(?:(?:my|this)\s+(?:\w+\s+){{0,2}}?|(?:我的|我写的|这[篇道段个份])+\w{{0,6}}?)?"
    rf"(?P<noun>{_NOUN}|this)(?:\s+(?:on|about|to|for)\s+(?P<task>[^:：\n]{{1,200}}?))?"
    r"(?:,?\s*please)?[ ?？.。!！吧]*(?:[:：，\n]|$)",
    re.I,
)
_LABELLED = re.compile(
    r"(?:task|question|title|topic|prompt|problem|题目|问题|要求)\s*[:：]([^\n]+?)"
    r"(?:\n|$|(?<=[\s。.?？；;)）])"
    r"(?:(?:my )?(?:answer|solution|working)|我的答案|解答?|答|证明)[:：])",
    re.I,
)
_PROBLEM = re.compile(
    r"((?:(?:solve|simplify|expand|factori[sz]e|differentiate|integrate|calculate|evaluate|prove)"
    r"\s|解方程|解不等式|计算|化简|求)[^\n]+)\n",
    re.I,
)
# On a page of homework, a problem has a number before it, and a name or a heading above it.
_NUMBERED = re.compile(
    rf"^(?:(?:Q|第)?[(（]?\d{{1,3}}[.、．)）题:：]+ *)?{_PROBLEM.pattern}", re.I | re.M
)
MAX_PROBLEMS = 10
_CODE = re.compile(
    r"^[^\S\n]*(?:```|def \w+\(|class \w+[:(]|import \w+$|from [\w.]+ import |#include|print\("
    r"|for \w+ in .+:|function \w*\(|public (?:class|static))|[;{][^\S\n]*\n\s*+}",
    re.M,
)
_PYTHON = re.compile(
    r"^[^\S\n]*(?:```py|def \w|import \w+$|from [\w.]+ import |print\(|for \w+ in )", re.M
)
_NOT_PYTHON = re.compile(r"```(?!py)\w|^[^\S\n]*(?:end|})\s*$|#include", re.M)
_FENCED = re.compile(r"```[\w+]*\n(.*?)(?:```|$)", re.S)


@dataclass(frozen=True, slots=True)
class Submission:
    kind: Kind
    task: str
    work: str


@dataclass(frozen=True, slots=True)
class Checked:
    lines: list[Markdown]
    faulty: bool = False
    # The final answer, where code can work it out and the student has not reached it.
    unreached: str = ""


def read(typed: str, shown: str = "", quoted: str = "") -> Submission:
    """Split a message into the task and the work.

    Only text that the student sets apart counts as the task, because the model that writes the
    rubric sees the task and must not see the work.
    """
    rest, named, task = typed.strip(), "", ""
    if verb := _VERB.match(rest):
        named, rest = verb[1] or "", rest[verb.end() :].lstrip(" :：，,。\n")
    if lead := _LEAD.match(rest):
        named, task, rest = lead["noun"], lead["task"] or "", rest[lead.end() :].strip()
    if given := _LABELLED.match(rest) or _PROBLEM.match(rest):
        task, rest = given[1], rest[given.end() :]
    own = bool(rest and (lead or "\n" in rest or len(rest) > MAX_TASK))
    if shown:
        apart = len(rest) <= MAX_TASK and not task
        task, work = (rest, shown) if apart else (task, f"{rest}\n\n{shown}")
    elif quoted and not own:
        task, work = task or rest, quoted
    else:
        work = rest
    work = work.strip("\n").rstrip()
    if not task and (given := _LABELLED.match(work) or _PROBLEM.match(work)):
        task, work = given[1], work[given.end() :]
    return Submission(_kind(named, work), shorten(task, MAX_TASK), work)


def _kind(named: str, work: str) -> Kind:
    for kind, words in KINDS.items():
        if re.search(words, named, re.I):
            return kind
    if _CODE.search(work):
        return "program"
    return "solution" if len(re.findall(r"[=＝≈<>≤≥∴]", work)) * 150 > len(work) else "essay"


async def check(texts: Texts, submission: Submission) -> Checked:
    if submission.kind == "solution":
        return await _page(texts, submission)
    if submission.kind == "program":
        return _syntax(texts, submission.work)
    han = len(re.findall(r"[\u3400-\u9fff]", submission.work))
    words = len(re.findall(r"[A-Za-z0-9][A-Za-z0-9'’-]*", submission.work))
    key = "mark_characters" if han > words else "mark_words"
    return Checked([texts(key, count=max(han, words))])


async def _page(texts: Texts, submission: Submission) -> Checked:
    """Each problem that the work states is checked by itself. The first fault is reported."""
    above, *rest = _NUMBERED.split(submission.work)
    problems = [(submission.task, above)] * (not rest or "=" in above)
    problems += zip(rest[::2], rest[1::2], strict=True)
    found = [await _steps(texts, task, work) for task, work in problems[:MAX_PROBLEMS]]
    right = [texts("mark_steps_right")]
    if len(problems) > MAX_PROBLEMS:
        found.append(Checked([texts("mark_steps_unchecked")]))
    return min(found, key=lambda each: (not each.faulty, each.lines == right))


async def _steps(texts: Texts, task: str, work: str) -> Checked:
    steps, claims = await maths.check_work(task, work), await maths.claims(work)
    if steps.verdict == "right" and not claims.wrong:
        return Checked([texts("mark_steps_right")])
    wrong = [steps.text] if steps.verdict == "wrong" else claims.wrong[:3]
    lines = [texts("mark_step_wrong", step=shorten(step, 80)) for step in wrong]
    if not lines and steps.verdict == "unfinished":
        lines = [texts("mark_steps_unfinished")]
    elif not lines:
        key = "mark_sums_right" if claims.confirmed else "mark_steps_unchecked"
        lines = [texts(key, count=claims.confirmed)]
    faulty = bool(wrong) or steps.verdict == "unfinished"
    return Checked(lines, faulty, await maths.solve(task, texts.language) or "")


def _syntax(texts: Texts, work: str) -> Checked:
    """The program is parsed, and never run."""
    code = "\n".join(_FENCED.findall(work)) or work
    if len(code) > MAX_WORK or not _PYTHON.search(work) or _NOT_PYTHON.search(work):
        return Checked([texts("mark_syntax_unchecked")])
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(textwrap.dedent(code))
    except SyntaxError as error:
        line = texts("mark_syntax_wrong", line=error.lineno or 1, why=shorten(error.msg, 80))
        return Checked([line], faulty=True)
    except (ValueError, RecursionError, MemoryError):
        return Checked([texts("mark_syntax_unchecked")])
    return Checked([texts("mark_syntax_right")])
