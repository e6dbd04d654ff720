"""What a student wants of each subject: their marks, and the topics to stress or to skip."""

import re
from collections.abc import Iterable, Mapping
from statistics import fmean

from graph.context.turn import Turn
from graph.plans.drafting.topics import MAX_SUBJECT, by_turns, one_line, plain_topic, without_cycles
from schedules.study_plans.types import Goal, Topic

MAX_MARK = 30  # characters
MAX_NAMED = 20  # topics to stress, or to skip, in one subject
# A stressed topic has at least this many times the weight of its subject's usual topic.
STRESS = 2

_PARTS = re.compile(r"[与和及的、，,:：/&()（）]|\band\b")


def new_goal(
    present: str = "", target: str = "", stress: Iterable[str] = (), skip: Iterable[str] = ()
) -> Goal:
    goal = Goal()
    if mark := one_line(present, MAX_MARK):
        goal["present"] = mark
    if mark := one_line(target, MAX_MARK):
        goal["target"] = mark
    if names := _tidy(stress):
        goal["stress"] = names
    if names := _tidy(skip):
        goal["skip"] = names
    return goal


def merged(old: Goal, new: Goal) -> Goal:
    """Both goals. Where they disagree on a mark or a topic, the new one stands."""
    both, named = old | new, [*new.get("stress", []), *new.get("skip", [])]
    stress = [name for name in old.get("stress", []) if name not in named]
    skip = [name for name in old.get("skip", []) if name not in named]
    return new_goal(
        both.get("present", ""),
        both.get("target", ""),
        [*new.get("stress", []), *stress],
        [*new.get("skip", []), *skip],
    )


def tells_present_mark(aim: str) -> bool:
    """An aim with two numbers, such as "from 90 to 120", says where the student is."""
    return len(re.findall(r"\d+(?:\.\d+)?", aim)) > 1


def honoured(turn: Turn, topics: list[Topic], goals: Mapping[str, Goal]) -> list[Topic]:
    """The topics without the skipped ones, and with the stressed ones heavy and early.

    A stressed topic that is missing is added. Doing it twice changes nothing more.
    """
    if not any("stress" in goal or "skip" in goal for goal in goals.values()):
        return topics
    result: list[Topic] = []
    for subject in dict.fromkeys(topic["subject"] for topic in topics):
        own, goal = [each for each in topics if each["subject"] == subject], goals.get(subject, {})
        skipped = named(own, goal.get("skip", []))
        own = [each for each in own if each not in skipped]
        for name in goal.get("stress", []):
            added = plain_topic(turn, subject, name, "")
            if not named(own, [name]) and not named([added], goal.get("skip", [])):
                own.append(added)
        own = own or [plain_topic(turn, subject, subject, "")]
        result += _stressed(own, goal.get("stress", []))
    return without_cycles(by_turns(result))


def named(topics: list[Topic], names: Iterable[str]) -> list[Topic]:
    """The topics whose titles hold one of the names. "集合复数" holds two, with nothing between."""
    parts = {part.strip() for each in topics for part in _PARTS.split(each["title"].casefold())}
    words = [word for name in names for word in _words(name.casefold(), parts)]
    patterns = [rf"(?<![a-z]){re.escape(word.removesuffix('s'))}s?(?![a-z])" for word in words]
    return [t for t in topics if any(re.search(each, t["title"].casefold()) for each in patterns)]


def _words(name: str, parts: set[str]) -> list[str]:
    listed = [word.strip() for word in re.split(r"[与和及、，,]|\band\b", name)]
    words = [word for word in (name, *listed) if len(word) > 1 or word == name]
    for word in [each for each in words if not each.isascii() and each not in parts]:
        for cut in range(2, len(word) - 1):
            if word[:cut] in parts and word[cut:] in parts:
                words += [word[:cut], word[cut:]]
    return words


def _stressed(topics: list[Topic], names: list[str]) -> list[Topic]:
    """One subject's topics: the stressed ones, each after what it needs, and then the rest."""
    chosen = named(topics, names)
    usual = [topic["weight"] for topic in topics if topic not in chosen]
    if not chosen or not usual:
        return topics
    by_title, seen, order = {topic["title"]: topic for topic in topics}, [], []

    def place(topic: Topic) -> None:
        if topic not in seen:
            seen.append(topic)
            for title in topic.get("after", []):
                place(by_title.get(title, topic))
            order.append(topic)

    for topic in (*chosen, *topics):
        place(topic)
    least = round(max(STRESS * fmean(usual), *usual), 2)
    return [{**t, "weight": max(t["weight"], least)} if t in chosen else t for t in order]


def _tidy(names: Iterable[str]) -> list[str]:
    lines = (one_line(name, MAX_SUBJECT) for name in names)
    return list(dict.fromkeys(name for name in lines if any(map(str.isalnum, name))))[:MAX_NAMED]
