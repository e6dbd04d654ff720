"""Reads a request for a study plan, with no model. What is not understood whole is `unread`."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from schedules.parsing.dates import WEEKDAYS, take_gaokao, weekdays_in
from schedules.parsing.durations import find_durations
from schedules.parsing.plan_limits import (
    EXAM,
    take_lengths,
    take_loose_start,
    take_plan_dates,
    take_push_time,
    take_span,
    take_weekdays,
)
from schedules.parsing.plan_week import DayLength, take_day_lengths, whole_week
from schedules.parsing.subject_terms import exams_by_subject, is_for_all
from schedules.parsing.subjects import (
    Subjects,
    clauses_of,
    may_be_several,
    read_subjects,
)
from schedules.parsing.typed_text import (
    Span,
    UnreadText,
    fold,
    quoted,
    rx,
    within_limit,
)

NAMED_EXAM = r"\b(?:gcses?|a-?levels?|ielts|toefl|gre|gmat|hsk)\b|[四六]级|雅思|托福"
_OTHER_EXAM = r"期[中末]|[中月会联模统]考|[一二三]模|\b(?:mocks?|mid-?terms?)\b"
_NO_REST = (
    r"\b(?:no|without(?: an?y?)?) (?:rest days?|days? off)\b(?! on\b)|\b(?:7|seven) days a week\b"
    r"|(?<![^\s,;。])不[要用]?休息日?(?![^\s,;。])"
)
_EACH = (
    r"\b(?:each|per subject|apiece)\b(?! (?:day|night|evening|morning|afternoon|week))|各|每[科门]"
)
_STUDYING = rf"{EXAM}|\b(?:more|longer|extra|less|study|paper)\b|[多少加做]|(?<![上放])学|复习"


@dataclass(frozen=True, slots=True)
class PlanRequest:
    subjects: tuple[str, ...] = ()
    end: date | None = None  # the exam's date if `exam`, else the last study day
    exam: bool = False
    minutes: int | None = None  # a day
    rest_days: tuple[int, ...] = ()
    blocked: tuple[date, ...] = ()
    remind_at: str | None = None
    unclear_date: str = ""  # as typed: no real date, or one like 6/7 that reads two ways
    start: date | None = None
    # The clauses, as typed, that say more than the fields above hold. They can be personal, so
    # tutors must not see them. They are ignored when two requests are compared.
    unread: str = field(default="", compare=False)
    # The minutes of each weekday, Monday first, if study days differ. `minutes` is the longest.
    week: tuple[int, ...] = ()
    # Each subject's exam, if they differ. `end` is the last.
    exams: tuple[tuple[str, date], ...] = ()
    # The weekdays named as days to study. All seven means that no rest day is wanted.
    study_days: tuple[int, ...] = field(default=(), compare=False)
    # The weekdays that unread clauses may mean as days off: "football on Wednesdays".
    maybe_off: tuple[int, ...] = field(default=(), compare=False)


@dataclass(slots=True)
class _Terms:
    """What a request says of dates and minutes, each with its position in the text."""

    request: PlanRequest
    ends: list[tuple[int, date]]
    lengths: list[tuple[int, int]]
    day_lengths: list[DayLength]
    unused: list[int]

    def length_places(self) -> list[int]:
        return [at for at, _ in self.lengths] + [each.start for each in self.day_lengths]

    def places(self) -> list[int]:
        return [at for at, _ in self.ends] + self.length_places()


def read_plan_request(text: str, today: date) -> PlanRequest:
    """Whatever the text says about the plan wanted. Nothing is checked against a range."""
    text, beyond = within_limit(text)
    sheet = UnreadText(text)
    terms = first = _take_terms(sheet, today)
    subjects, clauses = read_subjects(sheet), clauses_of(sheet)
    if subjects.unread:
        # A clause that is not understood whole gives nothing: "football for 2 hours on Wednesdays".
        sheet = UnreadText(text)
        for span in subjects.unread:
            sheet.cross(*span)
        terms = _take_terms(sheet, today)
        # 高考 does not become the end because a date was lost with its clause.
        terms.ends = [end for end in terms.ends if end in first.ends]
        # What is left may not stand alone, as "周末2小时" does not.
        terms.unused += [start for start, _ in read_subjects(sheet).unread]
    doubted = list(terms.unused)
    if (request := _with_end(terms, subjects, clauses)) is None:
        request = terms.request
        doubted += [at for at, _ in terms.ends]
    if week := _week(terms, subjects, clauses, text):
        rest_days = tuple(day for day in range(7) if not week[day]) if any(week) else ()
        uneven = week if len(set(week) - {0}) > 1 else ()
        request = replace(request, minutes=max(week), rest_days=rest_days, week=uneven)
    else:
        doubted += terms.length_places()
    unread = [
        text[start:stop]
        for start, stop in clauses
        if (start, stop) in subjects.unread or any(start <= at < stop for at in doubted)
    ]
    unread += [
        name
        for name in filter(may_be_several, subjects.names)
        if not any(name in clause for clause in unread)
    ]
    return replace(
        request,
        subjects=subjects.names,
        exam=first.request.exam,
        unread=quoted([*unread, beyond]),
        maybe_off=_maybe_off([text[start:stop] for start, stop in subjects.unread]),
    )


def read_terms(text: str, today: date) -> PlanRequest | None:
    """An answer that gives dates, minutes or days off, if every word of it is understood."""
    request = read_plan_request(text, today)
    given = request.end or request.minutes or request.rest_days or request.blocked
    return request if given and not (request.unread or request.unclear_date) else None


def _take_terms(sheet: UnreadText, today: date) -> _Terms:
    """Crosses out the dates, days and lengths, and leaves the subjects."""
    whole = sheet.text
    no_exam = sheet.take(rf"(?:\b(?:no|not for an?|without an?) |没有|不是为了|不用?)(?:{EXAM})")
    named = rx(f"{EXAM}|{NAMED_EXAM}").search(sheet.text) or "SAT" in sheet.typed
    remind_at = take_push_time(sheet)
    every_day = sheet.take(_NO_REST)
    day_lengths = take_day_lengths(sheet)
    rest_days, study_days = take_weekdays(sheet, listed=True)
    if study_days and not rest_days and not rx(r"too\b|as well|includ|也|不休").search(whole):
        rest_days = tuple(day for day in range(7) if day not in study_days)
    lengths = take_lengths(sheet, 7 - len(rest_days))
    dates = take_plan_dates(sheet, today)
    start = take_loose_start(sheet, today) or dates.start
    spans = [each.start for each in find_durations(sheet)]
    span = take_span(sheet, start - timedelta(days=1) if start and start > today else today)
    request = PlanRequest(
        exam=bool(named and not no_exam),
        rest_days=rest_days,
        blocked=dates.blocked,
        remind_at=remind_at,
        unclear_date=dates.unclear,
        start=start,
        study_days=tuple(range(7)) if every_day and not rest_days else study_days,
    )
    ends = list(dates.ends) + ([(spans[0], span)] if span else [])
    if span and request.exam and rx(r"\b(?:days?|weeks?|months?) from (?!now|today)").search(whole):
        # "The exam is two weeks from tomorrow" says nothing of when the plan starts.
        ends, request = [], replace(request, start=None)
        dates = replace(dates, unused=((spans[0], spans[0]),))
    gaokao = next(sheet.find(r"高考|\bgaokao\b"), None)
    day = take_gaokao(sheet, today)
    # 高考 is 7 June unless it is given a date. A date of some other exam is not that.
    if gaokao and day and not dates.unclear and (not ends or rx(_OTHER_EXAM).search(whole)):
        ends += [] if any(end.month == 6 for _, end in ends) else [(gaokao.start(), day)]
    # The other exams' dates are kept in `ends`.
    unused = [at for at, _ in dates.unused if dict(ends).get(at, dates.end) == dates.end]
    return _Terms(request, sorted(ends), [(e.start, n) for e, n in lengths], day_lengths, unused)


def _with_end(terms: _Terms, subjects: Subjects, clauses: list[Span]) -> PlanRequest | None:
    """The request with its end, or with each subject's exam. None if it cannot be told."""
    days = {day for _, day in terms.ends}
    if exams := len(terms.ends) > 1 and exams_by_subject(terms.ends, subjects, clauses):
        if len(days) > 1:
            dated = tuple((name, exams[name]) for name in subjects.names)
            return (
                replace(terms.request, end=max(days), exams=dated) if terms.request.exam else None
            )
    elif len(days) > 1 or not all(
        is_for_all(at, subjects, clauses, terms.places()) for at, _ in terms.ends
    ):
        return None
    return replace(terms.request, end=max(days, default=None))


def _week(terms: _Terms, subjects: Subjects, clauses: list[Span], text: str) -> tuple[int, ...]:
    """The minutes of the seven days. Empty if no length is given, or not for the whole plan."""
    each = len(subjects.names) > 1 and rx(_EACH).search(fold(text))
    if each or len(terms.lengths) > 1:
        return ()
    if not all(is_for_all(at, subjects, clauses, terms.places()) for at in terms.length_places()):
        return ()
    usual = next((minutes for _, minutes in terms.lengths), None)
    return whole_week(terms.day_lengths, usual, terms.request.rest_days)


def _maybe_off(clauses: list[str]) -> tuple[int, ...]:
    days = {
        day
        for clause in map(fold, clauses)
        if not rx(_STUDYING).search(clause)
        for match in rx(rf"(\b(?:this|next)\s|[这本下]个?)?({WEEKDAYS})").finditer(clause)
        if not match[1]
        for day in weekdays_in(match[2])
    }
    return tuple(sorted(days)) if len(days) < 5 else ()
