"""The graph's state and the shape of every interrupt. Plain data only: it outlives upgrades."""

from typing import Any, Literal, NotRequired, TypedDict

from langgraph.types import interrupt

from schedules.study_plans.plan_store import Plan
from schedules.timers.recurrence import Repeat

DAY = 24 * 3600.0

# A "phrase" is any text but a question; "work" is an attempt at a problem; "reply" is one at
# a quiz question, and there a bare number is the student's answer and no option's number.
Accepts = Literal["", "text", "phrase", "date", "minutes", "work", "reply"]


class Prompt(TypedDict):
    """A question for a person. Adapters show it as buttons or as a numbered list."""

    # Markdown.
    text: str
    # Pairs of the value that the flow gets and the label that the person sees.
    options: list[list[str]]
    # What may be typed in place of an option.
    accepts: Accepts
    # The id of the one person who may answer, or "" for any tutor of `class_id`.
    answerer: str
    class_id: str | None
    language: str
    # Seconds until it expires.
    lasts: float
    # Whether the flow goes on at expiry, with EXPIRED as its answer, or just ends.
    resumes_on_expiry: NotRequired[bool]
    # Nobody is waiting for an answer, so a bare number is taken for one only just after it.
    optional: NotRequired[bool]
    # For a question that is handed to the tutors: the question, and what the bot tried.
    about: NotRequired[dict[str, str]]
    # Its id, where the flow must know that beforehand.
    id: NotRequired[str]
    # How its options are offered where there are no buttons: by number, which is the default; by
    # word, where a number could be an answer; or not at all.
    listing: NotRequired[Literal["numbers", "words", "none"]]
    # The options that leave it open, and that the student may press too.
    asides: NotRequired[list[str]]
    # In place of one answerer: the ids of several, or ["*"] for anyone in the chat. Each answers
    # once, and the flow goes on separately for each, with them as the student.
    each_of: NotRequired[list[str]]
    # With `each_of`, whom the message notifies, as pairs of id and name.
    mentions: NotRequired[list[list[str]]]
    # The action whose missing argument it asks for. A new call of that action replaces it.
    action: NotRequired[str]


class Answer(TypedDict):
    # The chosen option's value, TYPED or EXPIRED.
    value: str
    text: str
    by: str
    by_name: str


TYPED = "typed"
EXPIRED = "expired"


class Wishes(TypedDict):
    """What is known so far of the plan that a student wants. Dates are YYYY-MM-DD."""

    subjects: list[str]
    end: str | None
    exam: bool
    minutes: int | None
    rest_days: list[int]
    blocked: list[str]
    remind_at: str | None
    # None until it is settled; "" for a student with no class.
    class_id: str | None
    start: NotRequired[str]
    # The minutes of each weekday, Monday first. `minutes` is then the longest of them.
    week: NotRequired[list[int]]
    # By subject.
    aims: NotRequired[dict[str, str]]
    subject_minutes: NotRequired[dict[str, int]]
    # An empty `blocked` was asked for, so a correction drops the waiting plan's days off.
    no_days_off: NotRequired[bool]
    # Markdown for the student alone: on a model's reading, each wish that the plan cannot hold.
    not_applied: NotRequired[list[str]]
    # The student's words that the local reader did not understand.
    unread: NotRequired[str]


class Occasion(TypedDict):
    at: float
    repeat: Repeat | None


class Source(TypedDict):
    # File, page and section, or a web page's title.
    place: str
    section: str
    text: str
    url: str


class State(TypedDict, total=False):
    # The message, less its command.
    text: str
    intent: str
    # Set when the flow is known already, as for the later parts of a compound message.
    flow: str
    # What the next interrupt asks. It is drawn up in an earlier node, since resuming runs the
    # interrupted node again from its top.
    prompt: Prompt
    answer: Answer
    # The open prompt that a message answers.
    prompt_id: str
    # The flows that start once the sender confirms.
    held: list[Any]

    # The question as it would be asked with no conversation before it.
    question: str
    # What is searched for, and the earlier question that a follow-up leans on.
    query: str
    about: str
    sources: list[Source]
    # The right final answer, where a bank or a computation gives one, and the bank's working.
    key: str
    analysis: str
    draft: str
    computed: list[str]
    # Why each earlier draft failed its check.
    objections: list[str]
    # The problem being coached, whose answer nothing may give away; and an attempt at it.
    problem_id: str
    work: str
    # Whether the student has `tried`, whether that is `correct`, and if the `solution` is wanted.
    coaching: dict[str, bool | None]
    guesses: list[str]
    turn_key: str

    wishes: Wishes
    missing: str
    # Markdown on what was wrong with the last thing given, to go before the next question.
    problem: str
    # A tutor is drafting it for every student of the class.
    for_class: bool
    # The student has seen which subjects their tutors will be shown.
    consented: bool
    plan_id: str
    plan: Plan
    version: int
    # Markdown lines that say how this version differs from the last.
    changes: list[str]
    # Markdown that goes with the next card, for the sender and not for those who decide.
    remarks: list[str]

    day: str
    plan_ids: list[str]
    # For a push to several students: each one's day and plans.
    pushes: dict[str, Any]
    # What /mark or /prepare was asked for, while the rest is awaited.
    brief: str
    # A quiz, a care alert and a hand-off, each while under way.
    quiz: dict[str, Any]
    care: dict[str, Any]
    handoff: dict[str, str]
    # The remembered facts that /profile has listed.
    personal: dict[str, Any]

    reminder_text: str
    occasions: list[Occasion]
    reminder_id: str

    class_id: str
    uploads: list[str]


async def wait(state: State) -> State:
    """The body of every node that pauses."""
    return {"answer": interrupt(state["prompt"])}
