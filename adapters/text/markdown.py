"""Markdown to styled runs, laid out for a narrow screen."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from markdown_it.tree import SyntaxTreeNode as Node

from adapters.text.latex import to_unicode
from adapters.text.runs import Run, merged, text_of
from adapters.text.syntax import BAR, hide_bars, literal, parser
from adapters.text.tabular import pipe_tables

_PLAIN = Run("")
_INDENT = "   "
# The characters of a table's headings that may be repeated, over all its cards.
_MOST_REPEATED = 4000


class _Tree(Node):
    """Has no links to parents, so it is freed at once and not by a long garbage collection."""

    @property
    def parent(self) -> None:
        return None

    @parent.setter
    def parent(self, _: object) -> None:
        pass


def parse(markdown: str) -> list[Run]:
    """Styled runs. Raw HTML, and links that are not http or https, stay as written."""
    if (text := literal(markdown)) is not None:
        return merged([Run(text)])
    try:
        root, lines = tree(markdown)
        runs = _blocks(root.children, lines, 0)
    except RecursionError:
        return [Run(markdown)]
    return merged(replace(run, text=run.text.replace(BAR, "|")) for run in runs)


def tree(markdown: str) -> tuple[Node, list[str]]:
    """The syntax tree and the lines that it maps to. Raises RecursionError if nested too deep."""
    source = pipe_tables(re.sub(r"\r\n?", "\n", markdown))
    tokens = parser().parse(hide_bars(source))
    # Past its nesting limit the parser leaves text out.
    if any(token.level >= parser().options["maxNesting"] - 1 for token in tokens):
        raise RecursionError
    return _Tree(tokens), source.split("\n")


def _blocks(nodes: Sequence[Node], lines: Sequence[str], depth: int) -> list[Run]:
    """Blocks one under another, with the blank lines that the writer left between them."""
    runs: list[Run] = []
    for node in nodes:
        if runs:
            first = start = node.map[0] if node.map else 0
            while first and re.fullmatch(r"[ \t>]*", lines[first - 1]):
                first -= 1
            runs.append(Run("\n" * (1 + start - first)))
        runs += _block(node, lines, depth)
    return runs


def _block(node: Node, lines: Sequence[str], depth: int) -> list[Run]:
    match node.type:
        case "heading":
            return _inline(node.children, Run("", bold=True))
        case "fence":
            language = node.info.strip().partition(" ")[0]
            code = node.content.removesuffix("\n")
            if language == "math":
                return [_formula(code, _PLAIN)]
            language = language if re.fullmatch(r"[\w+#-]{1,32}", language, re.ASCII) else ""
            return [Run(code, code=True, block=True, language=language)]
        case "blockquote":
            return [replace(run, quote=True) for run in _blocks(node.children, lines, depth)]
        case "bullet_list" | "ordered_list":
            return _blocks(node.children, lines, depth + 1)
        case "list_item":
            marker = f"{node.info}{node.markup}" if node.info else "•" if depth == 1 else "◦"
            indent = _INDENT * (depth - 1)
            return [Run(f"{indent}{marker} "), *_blocks(node.children, lines, depth)]
        case "table":
            return _table(node)
        case "hr":
            return [Run("————————")]
    return _inline(node.children, _PLAIN)


def _inline(nodes: Iterable[Node], style: Run) -> list[Run]:
    runs = []
    for node in nodes:
        match node.type:
            case "strong":
                runs += _inline(node.children, replace(style, bold=True))
            case "em":
                runs += _inline(node.children, replace(style, italic=True))
            case "s":
                runs += _inline(node.children, replace(style, strike=True))
            case "link" | "image":
                address = str(node.attrs.get("href") or node.attrs.get("src") or "")
                linked = replace(style, link=address)
                runs += _inline(node.children, linked) or [replace(linked, text=address)]
            case "inline":
                runs += _inline(node.children, style)
            case "code_inline":
                runs.append(replace(style, text=node.content, code=True))
            case "formula":
                runs.append(_formula(node.content, style))
            case "hardbreak":
                runs.append(replace(style, text="\n"))
            case _:
                runs.append(replace(style, text=node.content))
    return runs


def _formula(latex: str, style: Run) -> Run:
    text = to_unicode(latex)
    return replace(style, text=text or latex, formula=True, code=text is None)


def _table(table: Node) -> list[Run]:
    """Columns do not line up on a phone, so a row becomes a line or a small labelled card."""
    head, *body = (
        [_inline(cell.children, _PLAIN) for cell in row.children]
        for section in table.children
        for row in section.children
    )
    repeated = len(body) * sum(len(text_of(cell, addresses=True)) for cell in head)
    if len(head) <= 2 or not body or repeated > _MOST_REPEATED:
        rows = [[_bold(cell) for cell in head], *body] if any(map(text_of, head)) else body
        return _joined((_joined(row, " | ") for row in rows), "\n")
    cards = []
    for row in body:
        first, *rest = (
            _joined([label, cell], ": ") if text_of(cell) else []
            for label, cell in zip(head, row, strict=True)
        )
        cards.append(_joined([_bold(first), *rest], "\n"))
    return _joined(cards, "\n\n")


def _bold(runs: Iterable[Run]) -> list[Run]:
    return [replace(run, bold=True) for run in runs]


def _joined(groups: Iterable[list[Run]], between: str) -> list[Run]:
    return [run for group in groups if text_of(group) for run in (Run(between), *group)][1:]
