"""Words a brief, so that it fits two screens of a phone however many students there are."""

import zlib
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from typing import Literal

from graph.brief.gather import Brief, MuchAsked
from graph.documents import mistake_export
from graph.plans.approving import waiting_list
from graph.texts import Markdown, Texts, display_width, shorten
from memory.learner.alerts import Alert
from memory.learner.weak_signals import Summary
from schedules.progress.slipping import STOPPED_DAYS, WHYS, Slipping

# A line of a phone's chat holds 17 Chinese characters, or twice as many letters. Two screens hold
# 60 lines, and the buttons take up to 14 of them.
LINE_WIDTH, MAX_LINES = 34, 44
MAX_NAME, MAX_TITLE, MAX_STEM = 20, 12, 40
# On the lines for alerts and plans.
MAX_NAMED = 3

Kind = Literal["care", "questions", "marking", "plans", "missing", "slipping", "teach"]


def lines(texts: Texts, brief: Brief) -> dict[Kind, str]:
    """The most pressing first. Those who are slipping are only counted."""
    found: dict[Kind, str] = {
        "care": _care(texts, brief),
        "questions": texts("brief_questions", count=len(brief.questions)) * bool(brief.questions),
        "marking": _marking(texts, brief),
        "plans": _plans(texts, brief),
        "missing": _missing(texts, brief),
        "slipping": texts("brief_slipping", count=len(brief.slipping)) * bool(brief.slipping),
        "teach": _teach_again(texts, brief),
    }
    return {kind: text for kind, text in found.items() if text}


def message(texts: Texts, brief: Brief, today: date) -> str:
    """The lines, with as many of those who are slipping as there is room to name."""
    title, listed = texts("brief_title", day=texts.day(str(today))), lines(texts, brief)
    room = MAX_LINES - 1 - lines_taken("\n".join([title, *listed.values()]))
    in_turn = sorted(brief.slipping, key=lambda each: _turn(each, today))
    count = min(len(in_turn), room * LINE_WIDTH // 4)
    while lines_taken(named := _named(texts, brief, in_turn, count)) > room and count:
        count -= 1
    parts = (f"{text}\n{named}\n" if kind == "slipping" else text for kind, text in listed.items())
    return "\n".join([title, *parts]).strip()


def reason(texts: Texts, each: Slipping) -> str:
    """Why one student is slipping, as plain text."""
    missed = [
        texts.plain("slipping_assignments", count=each.assignments) * bool(each.assignments),
        texts.plain("slipping_study_days", count=each.study_days) * bool(each.study_days),
    ]
    why = texts.plain(f"slipping_{each.why}", days=each.days)
    listed = texts.series(filter(None, missed))
    return texts.plain("slipping_because", why=why, missed=listed) if listed else why


def in_order(several: Iterable[Slipping]) -> list[Slipping]:
    """By class, and in each the most pressing first."""
    by_name = sorted(several, key=lambda each: each.name)
    return sorted(by_name, key=lambda each: (each.group.id, WHYS.index(each.why), -each.days))


def lines_taken(text: str) -> int:
    return sum(-(-display_width(line) // LINE_WIDTH) or 1 for line in text.splitlines())


def _turn(each: Slipping, today: date) -> tuple[bool, bool, int, int]:
    """Those who have just stopped come first. The rest take turns, half of them each day."""
    key = each.key.encode()
    rests = bool((zlib.crc32(key) + today.toordinal()) % 2)
    is_new = each.why == "stopped" and each.days <= STOPPED_DAYS
    order = zlib.crc32(key + str(today).encode())
    return not is_new, each.why != "stopped", rests, order


def _named(texts: Texts, brief: Brief, in_turn: list[Slipping], count: int) -> str:
    rows = []
    for class_id, own in groupby(in_order(in_turn[:count]), lambda each: each.group.id):
        whys = [
            texts(
                "brief_why",
                why=texts.plain(f"brief_{why}"),
                names=texts.series(_name(each) for each in alike),
            )
            for why, alike in groupby(own, lambda each: each.why)
        ]
        rows.append(
            _in_class(texts, brief, class_id, Markdown(texts.plain("brief_and").join(whys)))
        )
    if rest := len(in_turn) - count:
        rows.append(texts("waiting_more", count=rest))
    return "\n".join(f"- {row}" for row in rows)


def _name(each: Slipping) -> str:
    """A long one is cut in the middle, as its end may tell two students apart."""
    name, half = each.name, MAX_NAME // 2
    return name if len(name) <= MAX_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _in_class(texts: Texts, brief: Brief, class_id: str, text: Markdown) -> Markdown:
    """With the class's title, if the tutor has several."""
    if len(brief.classes) == 1:
        return text
    title = shorten(brief.classes[class_id].title or class_id, MAX_TITLE)
    return texts("brief_in_class", title=title, text=text)


def _care(texts: Texts, brief: Brief) -> str:
    def naming(key: str, about: Sequence[Alert | Summary]) -> str:
        named = {each.person_id: brief.names[each.class_id, each.person_id] for each in about}
        some = texts.series(shorten(name, MAX_NAME) for name in [*named.values()][:MAX_NAMED])
        if len(named) > MAX_NAMED:
            some = texts.plain("and_more", some=some, count=len(named) - MAX_NAMED)
        return texts(key, names=some) if about else ""

    found = [naming("brief_alerts", brief.alerts), naming("brief_weak", brief.weak)]
    return "\n".join(filter(None, found))


def _marking(texts: Texts, brief: Brief) -> str:
    count = sum(each.count("doubtful", "unscored", "ready") for each in brief.marking)
    if doubtful := sum(each.count("doubtful") for each in brief.marking):
        return texts("brief_marking_doubtful", count=count, doubtful=doubtful)
    return texts("brief_marking", count=count) if count else ""


def _plans(texts: Texts, brief: Brief) -> str:
    if 0 < len(brief.plans) <= MAX_NAMED:
        whose = texts.series(waiting_list.whose(texts, each.card) for each in brief.plans)
        return texts("brief_plans_of", names=whose)
    if look := sum(bool(each.reasons) for each in brief.plans):
        return texts("brief_plans_look", count=len(brief.plans), look=look)
    return texts("brief_plans", count=len(brief.plans)) if brief.plans else ""


def _missing(texts: Texts, brief: Brief) -> str:
    count = sum(len(each.missing) for each in brief.collected)
    if len(brief.collected) == 1:
        title = shorten(brief.collected[0].assignment.title, 2 * MAX_TITLE)
        return texts("brief_missing_one", count=count, title=title)
    return texts("brief_missing", count=count, assignments=len(brief.collected)) if count else ""


def _teach_again(texts: Texts, brief: Brief) -> str:
    found = brief.teach_again
    if found is None:
        return ""
    if isinstance(found, MuchAsked):
        topic, class_id = shorten(found.asked.topic, MAX_STEM), found.class_id
        what = texts("brief_asked", topic=topic, count=found.asked.students)
    else:
        result, class_id = found.result, found.assignment.class_id
        about = result.topic or result.stem
        what = texts(
            "brief_missed",
            title=shorten(found.assignment.title, 2 * MAX_TITLE),
            number=shorten(result.number, MAX_TITLE),
            about=about and texts("brief_about", about=mistake_export.written(about, MAX_STEM)),
            missed=len(result.missed_by),
            marked=result.marked,
        )
        if len(result.chosen_by) > 1:
            wrong = mistake_export.written(result.wrong_answer, MAX_NAME)
            key = "brief_doubted" if result.key_doubted else "brief_answered"
            what = texts(key, text=what, count=len(result.chosen_by), answer=wrong)
    return texts("brief_teach", what=_in_class(texts, brief, class_id, what))
