"""The loop in which a model drafts and reviewers object: for plans and lesson files."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from graph.context.turn import Turn
from graph.texts import Markdown, shorten

Draft = TypeVar("Draft")

MAX_ROUNDS = 3
MAX_CRITERIA = 6
MAX_OBJECTIONS = 3
# The expected time for a rubric or a review. It is short enough that the model is asked not to
# think (see `SHORT_JOB_SECONDS`).
SECONDS = 30


class _Rubric(BaseModel):
    criteria: list[str] = Field(min_length=2)


class _Review(BaseModel):
    approves: bool
    objections: list[str] = []


@dataclass(frozen=True, slots=True)
class Reviewed(Generic[Draft]):
    draft: Draft
    rounds: int
    # By reviewer: what they still object to, or None if their review did not run.
    objections: dict[str, list[str] | None]

    def concerns(self, turn: Turn) -> list[Markdown]:
        """A line for each objection that remains and for each review that did not run."""
        texts, lines = turn.texts, []
        for name, objections in self.objections.items():
            who = texts.plain(f"reviewer_{name}")
            if objections is None:
                lines.append(texts("review_missing", reviewer=who))
            lines += [texts("review_objects", reviewer=who, text=text) for text in objections or []]
        return lines


async def write_rubric(turn: Turn, purpose: str, brief: str, usual: Sequence[str]) -> list[str]:
    """What a draft will be judged by. `brief` must not hold the draft."""
    await turn.replies.show_draft(turn.texts("writing_rubric"), at_once=True)
    messages = [("system", turn.instructions("rubric", purpose=purpose)), ("user", brief)]
    rubric = await turn.models.structured("main", messages, _Rubric, SECONDS)
    criteria = [shorten(text, 200) for text in rubric.criteria if text.strip()] if rubric else []
    return criteria[:MAX_CRITERIA] or list(usual)


async def refine(
    turn: Turn,
    rubric: Sequence[str],
    write: Callable[[Draft | None, list[str]], Awaitable[Draft | None]],
    describe: Callable[[Draft], str],
    reviewers: Sequence[str],
) -> Reviewed[Draft] | None:
    """Draft, and revise until the reviewers agree. None if there is not even a first draft.

    `write` is given the last draft and the objections to it. A reviewer NAME has its instructions
    in `review_NAME.md`, and its title in the text `reviewer_NAME`.
    """
    result: Reviewed[Draft] | None = None
    objections: list[str] = []
    for number in range(1, MAX_ROUNDS + 1):
        await turn.replies.show_draft(turn.texts("drafting", round=number), at_once=True)
        draft = await write(result.draft if result else None, objections)
        if draft is None or (result and draft == result.draft):
            break
        await turn.replies.show_draft(turn.texts("reviewing", round=number), at_once=True)
        shown = describe(draft)
        reviews = await asyncio.gather(*(_review(turn, name, rubric, shown) for name in reviewers))
        result = Reviewed(draft, number, dict(zip(reviewers, reviews, strict=True)))
        if not (objections := [text for review in reviews for text in review or []]):
            break
    return result


async def _review(turn: Turn, name: str, rubric: Sequence[str], draft: str) -> list[str] | None:
    criteria = "\n".join(f"- {criterion}" for criterion in rubric)
    task = (
        f"{turn.instructions(f'review_{name}')}\n{turn.instructions('reviewing', rubric=criteria)}"
    )
    messages = [("system", task), ("user", draft)]
    review = await turn.models.structured("main", messages, _Review, SECONDS)
    if review is None or review.approves:
        return [] if review else None
    objections = [shorten(text, 200) for text in review.objections if text.strip()]
    return objections[:MAX_OBJECTIONS] or [turn.texts.plain("no_reason_given")]
