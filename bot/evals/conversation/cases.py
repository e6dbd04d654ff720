"""The format of a conversation case, and the reader that names the line of a bad one."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from adapters.base import SetupError
from bot.evals import rows

SHIPPED = Path(__file__).parents[1] / "data" / "conversation.jsonl"


def _written_as(form: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        try:
            return datetime.strptime(text.strip(), form).replace(tzinfo=UTC).strftime(form)
        except ValueError:
            raise ValueError(f"must be written like {example}, not {text!r}") from None

    return AfterValidator(check)


def _words(text: str) -> str:
    if not all(map(str.strip, text.split("|"))):
        raise ValueError("has an empty word, which anything would match")
    return text


Who = Literal["a", "b", "tutor"]
Place = Literal["group", "private"]
Day = Annotated[str, _written_as("%Y-%m-%d", "2027-06-07")]
Time = Annotated[str, _written_as("%H:%M", "19:30")]
Moment = Annotated[str, _written_as("%Y-%m-%d %H:%M", "2027-03-02 19:30")]
# Matches anywhere in a text, ignoring case. "maths|数学" matches either word.
Words = Annotated[str, AfterValidator(_words)]
Text = Annotated[str, Field(pattern=r"\S")]


class Strict(BaseModel, extra="forbid", frozen=True):
    """A misspelt key is refused, since it would silently check nothing."""


class Owned(Strict, frozen=True):
    # Whose record it is. By default, the step's speaker.
    who: Who | Literal["class"] | None = None


class Reminder(Owned, frozen=True):
    at: Moment
    repeat: list[Annotated[int, Field(ge=0, le=6)]] = []
    text: Words | None = None


class Plan(Owned, frozen=True):
    status: Literal["waiting", "active", "paused", "rejected"] | None = None
    subjects: list[Words] | None = None
    end: Day | None = None
    exams: dict[Words, Day] | None = None
    minutes: Annotated[list[int], Field(min_length=7, max_length=7)] | None = None
    # Whether any weekday is free. Seven `minutes` allow one of the shortest to be the rest day.
    rest_day: bool | None = None
    days_off: list[Day] | None = None
    mocks: list[Day] | None = None
    past_papers: list[Annotated[int, Field(ge=0, le=6)]] | None = None
    first_round_by: Day | None = None
    topics_have: list[Words] | None = None
    topics_lack: list[Words] | None = None
    aim: Words | None = None
    time: Time | None = None
    resumes: Day | None = None


class CheckIn(Owned, frozen=True):
    day: Day
    outcome: Literal["done", "partly", "skipped", "paused"]


class Setting(Owned, frozen=True):
    name: Literal[
        "timezone",
        "language",
        "private",
        "quiet",
        "policy",
        "keeps_messages",
        "helplines",
        "daily_limit",
        "brief",
    ]
    value: Words


class Answer(Owned, frozen=True):
    correct: bool | None = None


class Assignment(Owned, frozen=True):
    # In its title or instructions.
    text: Words | None = None
    due: Moment | None = None
    due_day: Day | None = None
    status: Literal["open", "closed", "cancelled"] | None = None
    questions: int | None = None
    # Empty if it is for the whole class.
    students: list[Who] | None = None
    # In its rubric, or its questions' keys.
    key: Words | None = None
    total: float | None = None
    files: list[Literal["sheet", "key"]] | None = None


class HandIn(Owned, frozen=True):
    status: Literal["started", "handed", "returned"] | None = None
    # In its text or answers.
    text: Words | None = None
    late: bool | None = None
    # The score that was returned.
    score: float | None = None


class Notice(Owned, frozen=True):
    text: Words | None = None
    # When one that waits is first due, or "sent".
    at: Moment | Literal["sent"]
    repeat: list[Annotated[int, Field(ge=0, le=6)]] = []
    everyone: bool | None = None
    got_it: bool | None = None


class Removed(Strict, frozen=True):
    text: Words


class Stored(Strict, frozen=True):
    """Each list is all that the class should hold of its kind. One left out must not change."""

    reminders: list[Reminder] | None = None
    plans: list[Plan] | None = None
    plan_changes: list[Plan] | None = None
    check_ins: list[CheckIn] | None = None
    settings: list[Setting] | None = None
    quizzes: list[Owned] | None = None
    answers: list[Answer] | None = None
    polls: list[Owned] | None = None
    assignments: list[Assignment] | None = None
    hand_ins: list[HandIn] | None = None
    notices: list[Notice] | None = None
    observers: list[Owned] | None = None
    hand_offs: list[Owned] | None = None
    alerts: list[Owned] | None = None
    console_links: list[Owned] | None = None
    erased: list[Owned] | None = None
    removed_materials: list[Removed] | None = None


class Expect(Stored, frozen=True):
    profile_has: list[Words] = []
    profile_lacks: list[Words] = []
    reply: Literal["any", "model"] = "any"
    marked: bool = False
    files: list[Words] = []
    shows: list[Words] = []
    in_private: bool = False
    in_group: list[Words] = []
    not_in_group: list[Words] = []


class Upload(Strict, frozen=True):
    name: Text
    text: Text


class Step(Strict, frozen=True):
    by: Who | None = None
    chat: Place | None = None
    say: Text | None = None
    quote: Text | None = None
    file: Upload | None = None
    # The label of a button on the bot's message that this one replies to.
    reply_to: Text | None = None
    press: Text | None = None
    next_morning: bool = False
    # Press the button that confirms, if the bot has just offered one.
    confirm: bool = False
    expect: Expect = Expect()

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        acts = sum(map(bool, (self.say, self.press, self.next_morning)))
        if acts > 1 or not (acts or self.confirm):
            raise ValueError('needs one of "say", "press", "next_morning" and "confirm"')
        if not self.say and (self.quote or self.file or self.reply_to):
            raise ValueError('needs "say" to go with a quotation, a file or a reply')
        return self


class Case(Strict, frozen=True):
    id: Text
    language: Literal["en", "zh"]
    role: Literal["student", "tutor"]
    kind: Text
    tags: list[Text] = []
    chat: Place = "group"
    # The names that people show, in place of the usual ones.
    names: dict[Who, Text] = {}
    # The names of more members of the group, who never write.
    silent: list[Text] = []
    setup: list[Step] = []
    turns: Annotated[list[Step], Field(min_length=1)]

    def speaker(self, step: Step) -> Who:
        return step.by or ("tutor" if self.role == "tutor" else "a")

    @property
    def labels(self) -> set[str]:
        return {self.id, self.language, self.role, self.kind, *self.tags}


def read(path: Path, only: Sequence[str] = ()) -> list[tuple[Case, rows.Row]]:
    """The cases of a file or folder; with `only`, those that have any of these labels."""
    found: dict[str, tuple[Case, rows.Row]] = {}
    for row in (row for file in rows.files(path) for row in rows.read(file)):
        case = _case(row)
        if case.id in found:
            first = found[case.id][1]
            raise row.fault(f'the id "{case.id}" is taken by {first.path}, line {first.line}')
        found[case.id] = case, row
    wanted = {label.strip() for given in only for label in given.split(",")} - {""}
    if unknown := wanted.difference(*(case.labels for case, _ in found.values())):
        raise SetupError(f'--only: no case in {path} has the id or tag "{min(unknown)}".')
    return [(case, row) for case, row in found.values() if not wanted or wanted & case.labels]


def _case(row: rows.Row) -> Case:
    if row.path.suffix.lower() == ".csv":
        raise row.fault("a case has steps, which CSV cannot hold, so write it as JSONL")
    try:
        return Case.model_validate(row.fields)
    except ValidationError as error:
        # A misspelt key is the cause of the missing one that comes with it.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        parts = [part for part in first["loc"] if "literal[" not in str(part)]
        where = " ".join(str(part + 1) if isinstance(part, int) else f'"{part}"' for part in parts)
        said = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
        reason = {
            "missing": "is missing",
            "extra_forbidden": "is not a key that a case has there",
            "string_pattern_mismatch": "is empty",
            "model_type": "must be a JSON object",
        }.get(first["type"], said.replace("List should", "must"))
        raise row.fault(f"{where} {reason}") from None
