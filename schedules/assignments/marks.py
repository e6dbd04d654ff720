"""Adding marks up, and a tutor's changes to them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from schedules.assignments.types import Marks, QuestionMark

MAX_COMMENT = 1000
MAX_TOTAL = 1000


class BadMark(ValueError):
    """`key` and `values` make the sentence that tells the tutor why."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """What a tutor sets. Whatever is None or left out stays as it is."""

    # Both by `QuestionMark["question"]`.
    scores: Mapping[str, float] = field(default_factory=dict)
    comments: Mapping[str, str] = field(default_factory=dict)
    # For the whole, in place of the questions' sum. Ignored if a question's score changes too.
    score: float | None = None
    out_of: float | None = None
    comment: str | None = None

    def after(self, earlier: "Change") -> "Change":
        """Both together. A later score for a question replaces an earlier one for the whole."""
        kept = None if self.scores else earlier.score
        return Change(
            scores={**earlier.scores, **self.scores} if self.score is None else {},
            comments={**earlier.comments, **self.comments},
            score=kept if self.score is None else self.score,
            out_of=earlier.out_of if self.out_of is None else self.out_of,
            comment=earlier.comment if self.comment is None else self.comment,
        )


def figure(number: float) -> str:
    return f"{round(number, 2):g}"


def fraction(score: float, out_of: float | None) -> str:
    return figure(score) + (f"/{figure(out_of)}" if out_of else "")


def unscored(out_of: float | None, doubt: str = "") -> Marks:
    return Marks(questions=[], score=None, out_of=out_of, comment="", doubt=doubt)


def added_up(questions: list[QuestionMark], comment: str = "", doubt: str = "") -> Marks:
    """There is no total until every question has a score."""
    scores = [each["score"] for each in questions if each["score"] is not None]
    score = round(sum(scores), 2) if scores and len(scores) == len(questions) else None
    out_of = round(sum(each["out_of"] for each in questions), 2) or None
    return Marks(questions=questions, score=score, out_of=out_of, comment=comment, doubt=doubt)


def is_miss(mark: QuestionMark) -> bool:
    return mark["score"] is not None and mark["score"] < mark["out_of"]


def scores_of(marks: Marks) -> list[object]:
    return [marks["score"], marks["out_of"], *(each["score"] for each in marks["questions"])]


def changed(marks: Marks, change: Change) -> Marks:
    """The marks as the tutor wants them, with no doubt left. Raises `BadMark`."""
    known = {each["question"] for each in marks["questions"]}
    if unknown := sorted({*change.scores, *change.comments} - known):
        raise BadMark("marking_no_such_question", number=unknown[0][:20])
    if max(map(len, [change.comment or "", *change.comments.values()])) > MAX_COMMENT:
        raise BadMark("marking_comment_too_long", limit=MAX_COMMENT)
    if len(known) == 1 and change.score is not None and change.out_of in (None, marks["out_of"]):
        # The whole is its only question.
        change = replace(change, scores={min(known): change.score, **change.scores})
    questions = [_changed(each, change) for each in marks["questions"]]
    new = added_up(questions, marks["comment"] if change.comment is None else change.comment)
    same = [each["score"] for each in questions] == [each["score"] for each in marks["questions"]]
    if same or new["score"] is None:
        new["out_of"] = marks["out_of"] if change.out_of is None else change.out_of
        new["score"] = marks["score"] if change.score is None else change.score
        if change.out_of is not None and not 0 < change.out_of <= MAX_TOTAL:
            raise BadMark("marking_total_out_of_range", most=MAX_TOTAL)
        if new["score"] is not None:
            _check(new["score"], new["out_of"] or MAX_TOTAL)
    new["checked"] = True
    return new


def _changed(mark: QuestionMark, change: Change) -> QuestionMark:
    new, question = mark.copy(), mark["question"]
    new.pop("doubt", None)
    score = change.scores.get(question, mark["score"])
    if score is not None and score != mark["score"]:
        _check(score, mark["out_of"])
        # The comment was written for another score.
        new["comment"] = mark["comment"] if mark["by"] == "tutor" else ""
        new["score"], new["by"] = score, "tutor"
    if question in change.comments:
        new["comment"] = change.comments[question]
    return new


def _check(score: float, most: float) -> None:
    if not (math.isfinite(score) and 0 <= score <= most):
        raise BadMark("marking_score_out_of_range", score=figure(score), most=figure(most))
