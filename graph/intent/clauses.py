"""Helpers for the local rules: strip polite words, and find where a request may begin."""

from collections.abc import Iterator
from datetime import date

from schedules.parsing.typed_text import HAN, fold, peel, rx

# A stand-in for today's date, which does not affect whether some words name a date.
ANY_DAY = date(2000, 1, 1)
# A request stands in the first few clauses, and a longer text is never understood whole.
LONGEST = 400
_MOST_CLAUSES = 6

STUDY = r"(?:study(?:ing)?|revis\w{1,4}|review|learning|prep|cram|exam)|学习|复习|备考|冲刺"
ASKS = r"\b(?:what|why|how|who|which|where|whether)\b|什么|[为是]啥|怎[么样]|如何|多少|哪|谁"
# After one of these, a request is being quoted or is part of an exercise, so it starts nothing.
_REPORTS = (
    r"[\"“”「『:](?!\d)|\b(?:sa(?:id|ys?)|told|wr[io]te|translate|sentence|means?|if|suppose)\b"
    r"|说|翻译|句|如果|假如"
)
_POLITE = (
    r"(?:please|pls|plz|(?:hi|hey|hello|yo)(?: (?:bot|homeroom))?|ok|okay|so|and|also|now|just"
    r"|then|let'?s|help me(?: to\b)?|(?:can|could|will|would) (?:you|u)|(?:can|could) i"
    r"|i(?: would|'d) like(?: you)? to|i (?:want|need)(?: you)? to|i wanna)\b"
    r"|你好|老师好?(?=[,!\s]|帮|请|能|我)|请(?!假)你?|麻烦你?|你?(?:能不能|可不可以|可以|能)"
    r"|你?[帮给替]我|帮忙|我想要?|我需?要|你来|那就?|再"
)
_THANKS = (
    r"\b(?:please|pls|plz|thanks|thank you|thx|now|for me|lol)|谢谢|好吗|可以吗|行吗|[吧吗呗啊呀哦]"
    r"|[^\x00-\x7f一-鿿]"
)
_BREAK = (
    rf"[,;!?。\n]|\.\s|\s(?=[帮请])|(?<={HAN})\s(?={HAN})"
    r"|\s(?:so|and)\s(?=(?:i\s)?(?:need|want)\b|please\b|can\s[yu])"
)


def plain(text: str) -> str:
    """The text normalised by `fold`, without "could you" before it or "thanks" after it."""
    return peel(" ".join(fold(text).split()), _POLITE, _THANKS)


def first_clause(text: str) -> str:
    """The first clause that holds more than polite words, as `plain` gives it."""
    return next(filter(None, map(plain, rx(_BREAK).split(fold(text[:LONGEST])))), "")


def later_clauses(text: str) -> Iterator[str]:
    """What follows each of the first clauses, as in "I'm behind, change my plan"."""
    folded = fold(text[:LONGEST])
    for _, match in zip(range(_MOST_CLAUSES), rx(_BREAK).finditer(folded), strict=False):
        if rx(f"{_REPORTS}|{ASKS}").search(folded, 0, match.start()):
            return
        yield text[match.end() :]
