"""How often code marks an answer wrongly, or leaves it to others.

Run `python -m benchmarks.marking QUESTIONS.jsonl`. Each line has a `type` (choice, fill or open), a
`question` and an `answer`. Right and wrong answers are made from the keys, in ways that students
type them.
"""

import asyncio
import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graph.homework.marking import answer_check, by_code, plain_key
from knowledge.exams.choices import split_options
from schedules.assignments.types import Assignment, HandIn
from schedules.progress.mistake_book import Item

CHOICES = ["{}", "选{}", "({})", "{}。", "我觉得是{}", "{}吧", "答案：{}", "I think {}"]
VALUES = ["{}", "答案是{}", "= {}", "{}。"]
SHEETS = ["{}.{} ", "{}、{}\n", "{}. {}\n", "({}) {}；", "第{}题 {}，", "{}:{}, "]
# A row's name, the question, an answer, and whether it is right.
Case = tuple[str, Item, str, bool]


def typed(key: str) -> list[str]:
    """A key in LaTeX as it is typed on a phone: with symbols, in letters, and in Chinese."""
    text = re.sub(r"\\(?:left|right|mathrm)|[$\s]", "", key).rstrip(".")
    text = text.replace(r"^{\circ}", "°").replace(r"\infty", "∞").replace(r"\pi", "π")
    text = re.sub(r"\\sqrt\{(\w+)\}", r"√\1", re.sub(r"\^\{(\w)\}", r"^\1", text))
    text = re.sub(r"(?<!\^)(?<!frac)(?<!\})\{(\w)\}", r"\1", text)
    text = re.sub(r"\^\{(.*?)\}", r"^(\1)", text)
    fraction = r"\\frac\{([^{}]*)\}\{([^{}]*)\}"
    symbols = re.sub(fraction, lambda at: f"{at[1]}/" + re.sub(r".*\+.*", r"(\g<0>)", at[2]), text)
    letters = re.sub(r"√(\w+)", r"sqrt(\1)", symbols).replace("π", "pi")
    chinese = re.sub(fraction, r"\2分之\1", text).replace("√", "根号").replace("°", "度")
    careless = re.sub(fraction, r"\1/\2", text).replace("°", "").replace("^2", "²")
    forms = [symbols, letters, chinese, careless, symbols.replace("√", "根号")]
    if plain := re.fullmatch(r"(-?\d+)/(\d+)", symbols):
        forms += [f"{int(plain[1]) / int(plain[2]):.{places}g}" for places in (2, 4)]
    return list(dict.fromkeys(forms))


def slips(answer: str) -> list[str]:
    """With its last number one too large, and with the wrong sign."""
    found = [re.sub(r"\d+(?=\D*$)", lambda at: str(int(at[0]) + 1), answer)]
    if not re.search("[=,]", answer):
        found.append(answer[1:] if answer.startswith("-") else f"-{answer}")
    return [each for each in found if each != answer]


def cases(row: dict[str, Any]) -> Iterator[Case]:
    stem, options = split_options(row["question"])
    key = "".join(row["answer"]).strip()
    item = Item(**{**plain_key.keyed(row["id"], key), "stem": stem, "options": options})
    if row["type"] == "choice" and len(row["answer"]) == 1 and key in options:
        for letter, text in options.items():
            for form in [*(each.format(letter) for each in CHOICES), letter.lower()]:
                yield "Choice, by letter", item, form, letter == key
            yield "Choice, by its words", item, text, text == options[key]
    elif row["type"] == "fill" and row["subject"] == "math":
        for form in typed(key):
            for frame in VALUES:
                yield "Maths blank", item, frame.format(form), True
        for form in slips(typed(key)[0]):
            for frame in VALUES:
                yield "Maths blank", item, frame.format(form), False
    elif row["type"] != "choice":
        item["options"] = {}
        yield (
            "Words or working",
            item,
            re.sub(r"\s+", " ", key.removeprefix("【答案】")) + "。",
            True,
        )


async def main(path: Path) -> None:
    tally: dict[str, Counter[str]] = defaultdict(Counter)

    def count(name: str, key: str, answer: str, right: bool, share: float | None) -> None:
        outcome = "left" if share is None else "fine" if (share == 1) == right else "wrong"
        tally[name].update(["all", outcome])
        if outcome == "wrong":
            print(f"{name}: {answer!r} got {share} against {key!r}", file=sys.stderr)

    short: dict[str, list[Case]] = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():  # noqa: ASYNC240
        for case in cases(json.loads(line)):
            name, item, answer, right = case
            count(name, item["answer"], answer, right, await answer_check.share(item, answer))
            if name in ("Choice, by letter", "Maths blank") and not re.match("[I我答=选]", answer):
                short[name].append(case)
    chance = random.Random(1)
    for _ in range(600):
        sheet = chance.sample(short["Choice, by letter"], 5) + chance.sample(
            short["Maths blank"], 5
        )
        keys = [typed(item["answer"])[0] for _, item, _, _ in sheet]
        rubric = " ".join(f"{number}.{key}" for number, key in enumerate(keys, 1))
        frame = chance.choice(SHEETS)
        text = "".join(frame.format(number, case[2]) for number, case in enumerate(sheet, 1))
        work = Assignment(
            id="", class_id="", title="", rubric=rubric, due_at=0, set_by="", created_at=0
        )
        hand_in = HandIn(assignment_id="", person_id="", text=text, handed_at=0)
        marks = (await by_code.mark(work, hand_in, has_files=False))["questions"]
        scores = [each["score"] for each in marks] or [None] * len(sheet)
        for key, (_, _, answer, right), score in zip(keys, sheet, scores, strict=True):
            count("Ten in one message, against a typed key", key, answer, right, score)
    print("| Answers | How many | Marked wrongly | Left to others |\n|---|---|---|---|")
    for name, each in tally.items():
        print(f"| {name} | {each['all']:,} | {each['wrong']} | {each['left'] / each['all']:.1%} |")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
