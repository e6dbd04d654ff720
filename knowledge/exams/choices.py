"""A question's options, and the letters that its key stands for."""

import re
from itertools import pairwise

from knowledge.errors import Reason
from knowledge.exams.questions import plain

LETTERS = "ABCDEFGH"
_MARK = re.compile(
    r"""
      (?:\*\*)?[(（][ ]?(?P<round>[A-HＡ-Ｈa-h])[ ]?[)）](?:\*\*)?
    | (?:\*\*)?(?:(?<![A-Za-z\\_^{])|(?<=[a-z]{2})(?=[B-D]．))(?P<letter>[A-HＡ-Ｈa-h])[ ]?
      (?:(?P<dot>[.．])|(?P<comma>、)|(?P<colon>[:：])|(?P<bracket>[)）]))(?:\*\*)?
    """,
    re.VERBOSE,
)
_VERBATIM = re.compile(r"```(?s:.{0,4000}?)```|\\begin\{tabular\}(?s:.{0,4000}?)\\end\{tabular\}")
_FORMULA = re.compile(r"\$[^$\n]{1,600}\$")
_PART = re.compile(r"^[ \t\u3000]*[(（]\s*[1-9]\s*[)）]", re.MULTILINE)
_TASK = re.compile(
    r"(?:find|calculate|show|prove|explain|state|write|solve|describe|give|draw|sketch|work out"
    r"|determine|evaluate|simplify|name|what|why|how)\b|求|证明",
    re.IGNORECASE,
)
_TRUE = {"对", "正确", "是", "√", "✓", "✔", "t", "true", "yes", "y"}
_FALSE = {"错", "错误", "否", "不对", "×", "✗", "✘", "x", "f", "false", "no", "n"}
_LEAD = re.compile(r"^(?:答案?|故?选|answer|option)\s*[:为是]?\s*", re.IGNORECASE)
_MAX_MARKS = 200


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """The stem, and the most convincing run of A, B, C... that follows it."""
    mask = _VERBATIM.sub(lambda found: "\0" * len(found[0]), text)
    # A stray dollar sign, or a price, hides real options: so look again with formulas showing.
    runs = [_best_run(_FORMULA.sub(lambda found: "\0" * len(found[0]), mask), text)]
    if "$" in mask:
        runs.append(_best_run(mask, text))
    run = max(runs, key=len)
    if not run:
        return text.strip(), {}
    return _trim(text[: run[0].start()]), dict(zip(LETTERS, _texts(run, text), strict=False))


def _best_run(mask: str, text: str) -> list[re.Match[str]]:
    marks = list(_MARK.finditer(mask))[-_MAX_MARKS:]
    runs = []
    for first in (mark for mark in marks if _letter(mark) in "Aa"):
        run = [first]
        while following := [
            mark
            for mark in marks
            if mark.start() >= run[-1].end()
            and ord(_letter(mark)) == ord(_letter(run[-1])) + 1
            and (
                mark.lastgroup == first.lastgroup
                or ({mark.lastgroup, first.lastgroup} == {"dot", "comma"} and _gap(mark) == 2)
            )
        ]:
            run.append(max(following, key=_gap))
        if _convincing(run, text):
            runs.append(run)
    return max(runs, key=lambda run: (len(run), sum(map(_gap, run)), run[0].start()), default=[])


def _letter(mark: re.Match[str]) -> str:
    return plain(mark["round"] or mark["letter"])


def _gap(mark: re.Match[str]) -> int:
    """2 at the start of a line, 1 after a space, 0 within the text."""
    before = mark.string[max(0, mark.start() - 12) : mark.start()]
    if not before.rpartition("\n")[2].strip(" \t\u3000-*|"):
        return 2
    return int(before[-1].isspace() or before[-1] in "|;；")


def _convincing(run: list[re.Match[str]], text: str) -> bool:
    texts = _texts(run, text)
    if len(run) < 2:
        return False
    if not all(texts):
        # Options that are pictures have no text.
        return len(run) >= 4 and run[0].lastgroup != "comma" and all(map(_gap, run[1:]))
    if _letter(run[0]).islower():
        return len(run) > 2 and all(map(_gap, run)) and not any(map(_TASK.match, texts))
    return all(map(_gap, run[1:])) or (len(run) > 2 and run[0].lastgroup == "dot") or len(run) > 3


def _texts(run: list[re.Match[str]], text: str) -> list[str]:
    texts = [text[mark.end() : after.start()] for mark, after in pairwise(run)]
    return [_trim(option).rstrip(";；") for option in [*texts, text[run[-1].end() :]]]


def _trim(text: str) -> str:
    """Without the bullet or the cell border that belongs to the next option."""
    text = text.strip()
    head, _, last = text.rpartition("\n")
    if last.strip() in ("-", "*") and head:
        text = head.strip()
    return text[:-1].strip() if text.endswith(" |") and text.count("|") % 2 else text


def has_parts(text: str) -> bool:
    return len(_PART.findall(text)) > 1


def squeeze(text: str) -> str:
    return "".join(plain(text).split()).lower()


def truth(answer: str) -> bool | None:
    word = squeeze(answer).rstrip(".。")
    return True if word in _TRUE else False if word in _FALSE else None


def letters_in(answer: str) -> str:
    """ "AC" from "a, c", "（AC）" or "选A和C"; "" from anything that is not just letters."""
    bare = re.sub(
        r"\band\b|\\mathrm|[\s,、;/|&和.。()\[\]{}$*'\"]", "", _LEAD.sub("", plain(answer))
    )
    return "".join(sorted(set(bare.upper()))) if re.fullmatch("[A-H]{1,8}|[a-h]{1,8}", bare) else ""


def choose(answer: str, options: dict[str, str]) -> str:
    """The letters that a key means, or "" if it is none of the options."""
    letters = letters_in(answer)
    valid = letters if set(letters) <= options.keys() else ""
    # Capitals are letters first; "bad" or "a" among words may be an option's own text.
    if valid and (plain(answer).isupper() or len(plain(answer)) == 1):
        return valid
    for same in (str.strip, squeeze):
        named = [letter for letter, text in options.items() if same(text) == same(answer)]
        if len(named) == 1:
            return named[0]
    if valid:
        return valid
    if (meant := truth(answer)) is not None:
        return next((letter for letter, text in options.items() if truth(text) is meant), "")
    labelled = re.fullmatch(r"\(?([A-Ha-h])[.、):\s](.+)", plain(answer), re.DOTALL)
    if labelled and squeeze(options.get(labelled[1].upper(), "")) == squeeze(labelled[2]):
        return labelled[1].upper()
    by_text = {squeeze(text): letter for letter, text in options.items()}
    parts = [by_text.get(squeeze(part), "") for part in re.split(r"[,，;；、|]", answer)]
    return "".join(sorted(set(parts))) if all(parts) and len(by_text) == len(options) else ""


def settle(answer: str, options: dict[str, str], where: Reason, problems: list[Reason]) -> str:
    """The answer to store. A key that fits no option is reported, and never guessed at."""
    if not options or not answer.strip():
        return answer.strip()
    letters = choose(answer, options)
    if not letters:
        given, listed = answer.strip()[:40], ", ".join(options)
        problems.append(
            Reason.of("file_answer_not_an_option", where=where, answer=given, options=listed)
        )
    return letters
