"""The share of questions that are split right, in papers assembled from real exam questions.

Usage: python -m benchmarks.papers QUESTIONS.jsonl [--half 0|1] [--seed N] [--formats ...]

A question is right if its number, stem, options and answer are, white space apart. The truth is
cut from each row by a stricter rule than the product's; rows that it cannot cut are left out.
"""

import argparse
import io
import json
import random
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from knowledge.exams import parse

SECTIONS = {"choice": ("选择题", 10), "fill": ("填空题", 3), "open": ("解答题", 4)}
NUMBERS = ("{}. ", "{}．", "{}、", "第{}题 ", "Q{}. ", "Question {}: ")
MARKS = ("{}. ", "{}．", "{}、", "({}) ")
KEYS = ("inline", "ranges", "pairs", "table", "worked")
FORMATS = ("txt", "md", "docx", "pdf", "pdf2")


@dataclass
class Row:
    id: str
    kind: str
    stem: str
    options: dict[str, str]
    answer: str
    analysis: str


def cut(record: dict[str, str]) -> Row | None:
    """One question without its number, unless the row is a group or its options are unclear."""
    lead = re.match(r"\s*\d+\s*[.．、]\s*(?:[(（]\s*\d+\s*分\s*[)）])?", record["question"])
    if not lead:
        return None
    stem, options = record["question"][lead.end() :], {}
    if record["type"] == "choice":
        parts = re.split(r"(?<![A-Za-z])([A-D])[.．]", stem)
        if parts[1::2] != list("ABCD"):
            return None
        stem, options = parts[0], dict(zip("ABCD", map(str.strip, parts[2::2]), strict=True))
    answer = re.sub(r"【[^】]{2,4}】", "", "".join(record["answer"])).strip()
    return Row(record["id"], record["type"], stem.strip(), options, answer, record["analysis"])


def choice_key(style: str, answers: list[str]) -> list[str]:
    numbers = [str(number) for number in range(1, len(answers) + 1)]
    if style == "table":
        rows = (["题号", *numbers], ["---"] * (len(numbers) + 1), ["答案", *answers])
        return ["\n".join(f"| {' | '.join(row)} |" for row in rows)]
    if style == "pairs":
        return ["  ".join(f"{n}.{answer}" for n, answer in zip(numbers, answers, strict=True))]
    gap = "" if all(len(answer) == 1 for answer in answers) else " "
    return [f"{at + 1}-{at + 5} {gap.join(answers[at : at + 5])}" for at in (0, 5)]


def assemble(rows: list[Row], style: str, dice: random.Random) -> tuple[list[str], list[str]]:
    """The paragraphs, with headings marked as in Markdown, and each row's number."""
    numbering, mark, gap = dice.choice(NUMBERS), dice.choice(MARKS), dice.choice(("\n", "    "))
    restart, score = dice.random() < 0.3, dice.choice(("", "（5分）"))
    paper = [
        "# 2021 年高三模拟考试试卷",
        "注意事项：",
        "1. 答卷前请填写姓名。",
        "2. 不得使用计算器。",
    ]
    key, numbers, number = ["## 参考答案"], [], 0
    for ordinal, (kind, (title, _)) in zip("一二三", SECTIONS.items(), strict=True):
        section = [row for row in rows if row.kind == kind]
        paper.append(f"## {ordinal}、{title}（共 {len(section)} 小题）")
        key.append(f"### {ordinal}、{title}")
        compact = kind == "choice" and style in ("ranges", "pairs", "table")
        key += choice_key(style, [row.answer for row in section]) if compact else []
        number = 0 if restart else number
        for row in section:
            number += 1
            numbers.append(str(number))
            paper.append(numbering.format(number) + score + row.stem)
            paper.append(gap.join(mark.format(k) + text for k, text in row.options.items()))
            if style == "inline":
                paper += [f"【答案】{row.answer}", f"【解析】{row.analysis}"]
            elif not compact:
                key.append(f"{number}. {row.answer}")
                key += [f"【解析】{row.analysis}"] if style == "worked" else []
    return [text for text in paper + ([] if style == "inline" else key) if text], numbers


def cells(table: str) -> list[list[str]]:
    return [line.strip("| ").split(" | ") for line in table.split("\n")[::2]]


def write(paragraphs: list[str], form: str) -> bytes:
    if form == "md":
        return "\n\n".join(paragraphs).encode()
    if form == "txt":
        return "\r\n".join(re.sub("^#+ ", "", text) for text in paragraphs).encode("gb18030")
    return write_docx(paragraphs) if form == "docx" else write_pdf(paragraphs, form == "pdf2")


def write_docx(paragraphs: list[str]) -> bytes:
    import docx

    document, file = docx.Document(), io.BytesIO()
    for text in paragraphs:
        if text.startswith("#"):
            document.add_heading(text.lstrip("# "), text.index(" "))
        elif text.startswith("| 题号"):
            table = document.add_table(0, len(cells(text)[0]))
            for row in cells(text):
                for cell, value in zip(table.add_row().cells, row, strict=True):
                    cell.text = value
        else:
            for line in text.split("\n"):
                document.add_paragraph(re.sub(r"[\x00-\x1f]", " ", line))
    document.save(file)
    return file.getvalue()


def write_pdf(paragraphs: list[str], two_columns: bool) -> bytes:
    import typst

    def quoted(text: str) -> str:
        return json.dumps(re.sub(r"[\x00-\x09\x0b-\x1f]", " ", text), ensure_ascii=False)

    source = [
        f'#set page(columns: {1 + two_columns}, numbering: "1", margin: 2cm)',
        '#set text(size: 9pt, lang: "zh", font: ("Noto Serif CJK SC", "Noto Sans CJK SC"))',
    ]
    for text in paragraphs:
        if text.startswith("#"):
            source.append(f"#heading(level: {text.index(' ')}, {quoted(text.lstrip('# '))})")
        elif text.startswith("| 题号"):
            values = ", ".join(quoted(cell) for row in cells(text) for cell in row)
            source.append(f"#table(columns: {len(cells(text)[0])}, inset: 3pt, {values})")
        else:
            source.append(f"#par({quoted(text)})")
    return bytes(typst.compile("\n".join(source).encode()))


def fingerprint(number: str, stem: str, options: dict[str, str], answer: str) -> str:
    text = "\0".join([number, stem, *(k + text for k, text in options.items()), answer])
    return "".join(unicodedata.normalize("NFKC", text).split())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("questions", type=Path)
    options.add_argument("--half", type=int, default=1, help="0 to develop on, 1 to report on")
    options.add_argument("--seed", type=int, default=2)
    options.add_argument("--papers", type=int, default=20, help="for each format")
    options.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options.add_argument("--misses", action="store_true", help="print each miss")
    args = options.parse_args()
    records = args.questions.read_text("utf-8").strip().split("\n")[args.half :: 2]
    pool = [row for record in records if (row := cut(json.loads(record)))]
    print(f"{len(pool)} of {len(records)} rows can be used")
    for form in args.formats:
        dice, tally = random.Random(args.seed), Counter[str]()
        for index in range(args.papers):
            rows = [
                row
                for kind, (_, count) in SECTIONS.items()
                for row in dice.sample([row for row in pool if row.kind == kind], count)
            ]
            paragraphs, numbers = assemble(rows, KEYS[index % len(KEYS)], dice)
            questions = parse(write(paragraphs, form), f"paper.{form.rstrip('2')}").questions
            found = [fingerprint(q.number, q.stem, q.options, q.answer) for q in questions]
            tally.update(asked=len(rows), extra=max(0, len(found) - len(rows)))
            for number, row in zip(numbers, rows, strict=True):
                truth = fingerprint(number, row.stem, row.options, row.answer)
                tally["right"] += truth in found
                if args.misses and truth not in found:
                    near = next((text for text in found if text[:8] == truth[:8]), "")
                    at = next((i for i, c in enumerate(truth) if near[i : i + 1] != c), len(truth))
                    part = slice(max(0, at - 15), at + 30)
                    print(f"  paper {index}, {row.id}: {truth[part]!r} read as {near[part]!r}")
        share = tally["right"] / tally["asked"]
        print(f"{form}: {tally['right']}/{tally['asked']} = {share:.1%}, {tally['extra']} extra")


if __name__ == "__main__":
    main()
