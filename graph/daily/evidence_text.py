"""Says what a student's check-ins rest on."""

from graph.texts import Texts
from schedules.progress.evidence import Summary


def line(texts: Texts, summary: Summary, *, marks: bool) -> str:
    """Empty if there is nothing to tell. `marks` adds the score, which a group must not see."""
    days = {"questions": summary.by_questions, "photo": summary.by_photo, "word": summary.by_word}
    ways = [texts.plain(f"evidence_{how}", count=count) for how, count in days.items() if count]
    parts: list[str] = [texts("evidence_days", ways=texts.series(ways))] if ways else []
    if marks and summary.answered:
        parts.append(texts("evidence_marks", right=summary.right, count=summary.answered))
    return " · ".join(parts)
