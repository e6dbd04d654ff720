"""A question and its key as Markdown, in which only formulas, tables and code keep their markup."""

import re

from adapters.messages import escape
from graph.texts import BRACKETED_MATHS, Markdown, Texts
from schedules.progress.mistake_book import Item

ANALYSIS_CHARACTERS = 700
KEPT = re.compile(
    r"(\\begin\{tabular\}.{1,4000}?\\end\{tabular\}|```.*?```|`[^`\n]+`"
    rf"|\$\$.+?\$\$|\$[^$]+\$|{BRACKETED_MATHS})",
    re.S,
)
_LINK = re.compile(r"://|\]\((?:(?!\]\()\S)*\w\.[a-z]{2}")


def literal(text: str) -> Markdown:
    return Markdown(
        "".join(
            piece if place % 2 and not _LINK.search(piece) else _prose(piece)
            for place, piece in enumerate(KEPT.split(text.strip()))
        )
    )


def question(item: Item) -> Markdown:
    options = [f"**{letter}.** {literal(text)}" for letter, text in item["options"].items()]
    return Markdown(f"{literal(item['stem'])}\n\n" + "\n".join(options))


def as_written(item: Item) -> str:
    """The question and its options with nothing escaped, for a model or the guard."""
    options = (f"{letter}. {text}" for letter, text in item["options"].items())
    return "\n".join([item["stem"], *options])


def key(item: Item) -> Markdown:
    answer, options = item["answer"], item["options"]
    if answer in options:
        return Markdown(f"{answer}. {literal(options[answer])}")
    bare_latex = "\\" in answer and not KEPT.search(answer) and answer.isascii()
    return literal(f"${answer}$" if bare_latex else answer)


def explanation(texts: Texts, item: Item, limit: int = ANALYSIS_CHARACTERS) -> str:
    """The working, cut short outside any formula, and where the question is from."""
    working = ""
    for place, piece in enumerate(KEPT.split(item["analysis"])):
        room = limit - len(working)
        if len(piece) > room:
            working += "…" if place % 2 else f"{piece[:room]}…"
            break
        working += piece
    source = texts("source", source=item["source"]) if item["source"] else ""
    return "\n".join(filter(None, [literal(working), source]))


def _prose(text: str) -> str:
    return escape(re.sub(r"\n[ \t]+", "\n", text))
