"""Chooses from the question bank in SQL, so that only the chosen questions are loaded."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Subquery,
    and_,
    case,
    exists,
    false,
    func,
    insert,
    literal,
    or_,
    select,
    true,
)

from knowledge import bank
from knowledge.bank import Entry
from knowledge.exams import Question
from knowledge.exams.questions import subject_in
from knowledge.index.tokenize import Vocabulary, content_words, is_chinese, needles, stem
from knowledge.store import Scopes, within
from knowledge.topic_signs import signs_of
from memory.tables.materials import documents, question_facts, question_points, questions

# The bank holds no pictures, so a question that needs one is a last resort.
FIGURE = re.compile(r"[如下右左上]图|图\s?\d|图中|\b(?:figure|diagram) (?:below|above|shows)", re.I)
# Longer knowledge points are sentences, which no heading equals and no index takes.
_POINT_CHARACTERS = 300
_HEADINGS = 500
# What separates the topics in a title such as "Surds and indices".
_AND = re.compile(
    r"[,，、:：;；/&()（）]|\band\b|及其|以及|与|(?<![求中饱总])和(?!平)|(?<!埃)及", re.I
)
# Words of a title that say how a topic is treated, and not which it is.
_TREATMENT = (
    "introduction basics basic fundamentals applications problems skills practice revision review "
    "advanced core mixed part 应用 综合 基础 基本 概念 性质 专题 复习 入门 初步 进阶 训练 方法 技巧"
)

facts = question_facts.c
Condition = ColumnElement[bool]
_IN_ORDER = (documents.c.name, documents.c.id, questions.c.position)


class Facts(NamedTuple):
    row: dict[str, object]
    points: set[str]


class Needs(NamedTuple):
    """What a student needs first: nothing recently answered, weak topics, the longest unseen."""

    # Each `item_id` that they have answered, and when that last was, as `at`.
    answered: Subquery
    recent_since: float
    mastery: dict[str, float]
    # The mastery of a topic that they have not practised.
    untried: float


def facts_of(name: str, found: Sequence[Question]) -> list[Facts]:
    """For each question of a file. Blocking."""
    return [_facts(Entry("", PurePosixPath(name).name, question)) for question in found]


def _facts(entry: Entry) -> Facts:
    question, points = entry.question, entry.question.knowledge_points
    filed = [str(question.year or ""), entry.source, question.paper, question.subject, *points]
    row: dict[str, object] = {
        "identity": entry.identity,
        "gradable": entry.gradable,
        "single": question.answer in question.options,
        "figure": bool(FIGURE.search(question.stem)),
        # An English exercise for Chinese students is explained in Chinese.
        "chinese": is_chinese(question.stem + question.analysis),
        "subject": question.subject,
        "topic": next(iter(points), question.subject),
        "filed_under": Vocabulary(
            " ".join([*points, PurePosixPath(entry.source).stem])
        ).spelt_out(),
        # A stem seldom names its topic, but its explanation often does.
        "mentions": Vocabulary(f"{question.stem}\n{question.analysis}").spelt_out(),
        "folded": " ".join([entry.text, *filed]).casefold(),
    }
    return Facts(row, {point for point in points if len(point) <= _POINT_CHARACTERS})


def save(sql: Connection, document_id: str, found: Sequence[Facts]) -> None:
    """Does nothing for a document that has its facts already."""
    if not found or sql.scalar(select(exists().where(facts.document_id == document_id))):
        return
    keyed = {f"{document_id}:{position}": each for position, each in enumerate(found)}
    rows = [{"id": key, "document_id": document_id, **each.row} for key, each in keyed.items()]
    sql.execute(insert(question_facts), rows)
    if points := [{"id": key, "point": one} for key, each in keyed.items() for one in each.points]:
        sql.execute(insert(question_points), points)


def on_topic(sql: Connection, scopes: Scopes, topic: str, headings: Collection[str]) -> Condition:
    """The questions filed under a topic or one of its `headings`, or else those with its words."""
    if not topic:
        return _on(scopes)
    words = content_words(topic)
    if not words:
        return _on(scopes) & _contains(facts.folded, [topic.casefold()])
    wanted = [needle for word in words for needle in needles(word)]
    filed = _contains(facts.filed_under, wanted)
    if subject := bank.subject_named(topic):
        filed |= facts.subject == subject
    if headings:
        listed = question_points.c.point.in_(list(headings)[:_HEADINGS])
        filed |= facts.id.in_(select(question_points.c.id).where(listed))
    is_filed = has_any(sql, _on(scopes) & filed)
    shown = (_contains(facts.folded, [sign]) for sign in signs_of(topic))
    return _on(scopes) & (filed if is_filed else or_(_contains(facts.mentions, wanted), *shown))


def has_any(sql: Connection, among: Condition) -> bool:
    return bool(sql.scalar(select(exists().where(among))))


def still_held(sql: Connection, scopes: Scopes, identities: Collection[str]) -> set[str]:
    """Those of these questions that are on one of the shelves."""
    held = select(facts.identity).where(_on(scopes), facts.identity.in_(list(identities)))
    return set(sql.scalars(held)) if identities else set()


def draw(
    sql: Connection,
    among: Condition,
    count: int,
    *,
    chinese: bool,
    single: bool = False,
    needs: Needs | None = None,
) -> list[Entry]:
    """Different gradable questions, in the wanted language if any is, and random among equals.

    With `single`, each has one right option.
    """
    among &= facts.gradable & (facts.single if single else true())
    if has_any(sql, among & (facts.chinese == chinese)):
        among &= facts.chinese == chinese
    query = select(func.min(facts.id)).select_from(question_facts).where(among)
    query = query.group_by(facts.identity, facts.topic, facts.figure).order_by(facts.figure)
    if needs:
        query = query.outerjoin(needs.answered, needs.answered.c.item_id == facts.identity)
        last = func.coalesce(func.max(needs.answered.c.at), 0.0)
        query = query.order_by(case((last > needs.recent_since, last), else_=0.0))
        if needs.mastery:
            query = query.order_by(case(needs.mastery, value=facts.topic, else_=needs.untried))
        query = query.order_by(last)
    return bank.by_id(sql, sql.scalars(query.order_by(func.random()).limit(count)).all())


def for_lesson(
    sql: Connection,
    scopes: Scopes,
    subject: str,
    title: str,
    count: int,
    *,
    chinese: bool,
    but: Collection[str] = (),
    skip: Sequence[str] = (),
) -> list[Entry]:
    """Questions on a plan's topic that can be asked in a chat, those filed under it first.

    A title that is its subject's name means the whole subject. Left out are the identities in
    `but`, and questions on the topics in `skip`.
    """
    among = _on(scopes) & facts.gradable & ~facts.figure & facts.identity.not_in(list(but))
    if known := subject_in(subject):
        among &= facts.subject.in_((known, ""))
    text = facts.filed_under + facts.mentions
    among &= ~or_(false(), *(_about(text, each) for each in skip))
    filed = _about(facts.filed_under, title)
    if title == subject and known and bank.subject_named(subject):
        among &= (facts.subject == known) | filed
        among &= true() if known in ("english", "chinese") else facts.chinese == chinese
    else:
        # With no subject to go by, a word in passing could be from any.
        among &= filed | (_about(text, title) if known else false())
    in_stem = _about(facts.folded, title)
    closeness = case((filed, 0), (in_stem, 1), else_=2)
    query = select(facts.id).where(among).order_by(closeness, func.random())
    return bank.by_id(sql, sql.scalars(query.limit(count)).all())


def _about(text: ColumnElement[str], title: str) -> Condition:
    """Whether the text has all the words of one of the topics that a title names."""
    vague = content_words(_TREATMENT)
    topics = [[w for w in content_words(part) if w not in vague] for part in _AND.split(title)]
    wanted = [[needle for word in words for needle in needles(word)] for words in topics]
    # One Chinese character is in too many words to name a topic.
    return or_(false(), *(_contains(text, each) for each in wanted if len("".join(each)) > 1))


def closest(sql: Connection, scopes: Scopes, topic: str, count: int) -> list[Entry]:
    """The questions that have the most of a topic's words, and more than half of them."""
    words = content_words(topic)
    subjects = sql.scalars(select(facts.subject).where(_on(scopes)).distinct()).all()
    held: ColumnElement[int] = literal(0)
    for word in words:
        has = _contains(facts.filed_under + facts.mentions, needles(word))
        has |= facts.subject.in_([each for each in subjects if stem(each) == word])
        held += case((has, 1), else_=0)
    query = _placed(_on(scopes), held * 2 > len(words))
    ids = sql.scalars(query.order_by(held.desc(), *_IN_ORDER).limit(count)) if words else ()
    return bank.by_id(sql, list(ids))


def page(
    sql: Connection, scopes: Scopes, words: str, offset: int, limit: int
) -> tuple[list[Entry], int]:
    """Some of the questions that have all the words, and how many of those there are."""
    among = _on(scopes) & _contains(facts.folded, words.replace("\0", " ").casefold().split())
    ids = sql.scalars(_placed(among).order_by(*_IN_ORDER).offset(offset).limit(limit))
    total = sql.scalar(select(func.count()).select_from(question_facts).where(among))
    return bank.by_id(sql, list(ids)), total or 0


def _placed(*conditions: Condition) -> Select[Any]:
    return (
        select(facts.id)
        .select_from(question_facts.join(questions).join(documents))
        .where(*conditions)
    )


def _on(scopes: Scopes) -> Condition:
    return facts.document_id.in_(select(documents.c.id).where(within(scopes)).correlate(None))


def _contains(text: ColumnElement[str], parts: Sequence[str]) -> Condition:
    return and_(true(), *(text.contains(part, autoescape=True) for part in parts))
