"""Reads feedback on a study plan, with no model."""

from dataclasses import dataclass, field, replace
from datetime import date

from schedules.parsing.dates import WEEKDAYS, days_later
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.plan_limits import (
    EXAM,
    loose_days,
    take_lengths,
    take_plan_dates,
    take_push_time,
    take_weekdays,
)
from schedules.parsing.plan_week import DayLength, minutes_by_day, take_day_lengths
from schedules.parsing.private_remarks import is_academic
from schedules.parsing.subjects import (
    only_names,
    split_subjects,
)
from schedules.parsing.typed_text import (
    GAP,
    UnreadText,
    fold,
    peel,
    rx,
    trim,
    within_limit,
)
from schedules.study_plans.types import MAX_DAYS, MIN_MINUTES

_CLAUSE = r"(?:[^,;。!?\n.]|\.(?=\d)|,(?= \d{4}\b))+"
_VERBS = "more|less|fewer|add|drop|remove|skip|keep|cut|no|include|focus|spend|give|make|only"
_LESS = r"\b(?:less|fewer|shorter|(?:cut|reduce|shorten|lower|decrease|down)\b.{0,25}\bby)\b"
_MORE = r"\b(?:more|extra|longer|another|add|(?:increase|raise|extend|up)\b.{0,25}\bby)\b"
_TIME_ON = r"(?: (?:time|practice|work|focus|emphasis|weight))?(?: (?:on|for|to|of)\b)?"
_DOING = "(?:spend|do|put|add|give)? (?:a bit|a little|a lot|much)? "
_SWAP = r"(?:replace|swap)\b(.{1,60}?)\b(?:with|for)\b(.+)|(.{1,30}?)(?:换成|换为|改成|改为)(.+)"
_APPROVAL = (
    r"(?:(?:ok|okay|thanks?(?: you)?|looks|good|fine|great|otherwise"
    r"|谢谢|好的?|不错|其他|可以|加油) ){0,4}"
)
_TOO_LONG = r"(?:that'?s |it'?s )?too (?:much|long)|(?:时间)?太[多长]了?"
_LIGHTER = (
    r"(?:make (?:it|this|the plan) |it'?s |that'?s |this is |go )?"
    r"(?:a (?:little )?bit |a little |much |slightly )?"
    r"(?:lighter|easier|gentler|less (?:intense|work)|too (?:heavy|intense|tiring))"
    r"|(?:lighten|ease) (?:it(?: up)?|up|the (?:load|plan))|reduce the (?:work)?load"
    r"|(?:能不能|能|每天|计划|任务|安排得?|改得?|稍微|再){0,3}"
    r"(?:(?:轻松|宽松|轻|少[学做排]?)一?[点些]儿?|太[累重紧]|减轻?一?[点些下]?(?:负担?|任务量?))吗?"
)
_BEGIN = r"\b(?:we )?(?:start|begin)(?:n?ing)?\b|才?开始"
_EARLIER = r"\b(?:earlier|sooner|shorten|shorter|(?:bring|move) (?:it )?forward)\b|提前|缩短|早"
_LATER = (
    r"\b(?:extend|extension|postponed?|delay(?:ed)?|push(?:ed)?|back|later|longer|more|extra"
    r"|another|add)\b|延[长后期迟]|顺延|推[迟后]|往后[推延]?|多给?|再给|增?加|晚"
)
_ZH_DOING = "(?:安排|分配|练习|复习|花|学|练|做|排|放|给|来)?一?[点些]?(?:时间)?[在给]?"
_ZH_BIT = "(?:安排|学|练|做|排)?一?[点些下]?儿?"
# Each pattern captures the subjects. The first that fits a whole clause wins.
_EDITS = (
    ("less", rf"{_DOING}(?:less|fewer|too much|not so much)\b{_TIME_ON}(.+)"),
    ("less", r"(?:reduce|cut (?:down|back)(?: on)?|go easy on|ease off)\b(.+)"),
    ("more", rf"{_DOING}(?:more|extra|not enough)\b{_TIME_ON}(.+)"),
    ("more", r"(?:(?:focus|concentrate)(?: more)? on|prioriti[sz]e|emphasi[sz]e|increase)\b(.+)"),
    ("more", r"(?:give )?(.{1,60}?)\b(?:needs? )?more (?:time|work|practice|attention)"),
    ("drop", r"(?:drop|remove|skip|delete|cut(?: out)?|(?:leave|take) out|get rid of|no need for"
             r"|no(?: more)?|without|forget(?: about)?|(?:don'?t|do not) (?:need|include))\b(.+)"),
    ("drop", r"(?:leave|take)\b(.{1,60}?)\bout"),
    ("add", r"(?:add(?: in)?|include|cover|put in|plus)\b(.+)"),
    ("less", rf"(?:减少|少){_ZH_DOING}(.+)"),
    ("more", rf"(?:多加|多|加强|侧重于?|重点是?|强化){_ZH_DOING}(.+)"),
    ("more", "增加(.{1,30}?)的?(?:时间|比重|练习)"),
    ("drop", "(?:去掉|删掉|删除|取消|去除|不要|不用|不学|别)(?:安排|学|复习)?(.+)"),
    ("add", "(?:加上|加入|增加|添加|补充|加)一?[点些个门]?(.+)"),
    ("less", rf"(.{{1,30}}?)(?:可以|再)?(?:减少|少|太多){_ZH_BIT}(?:时间)?"),
    ("more", rf"(.{{1,30}}?)(?:要|再|需要)?(?:多|加强|太少|不够){_ZH_BIT}(?:时间)?"),
    ("drop", "(.{1,30}?)就?先?(?:去掉|删掉|删了|取消|不[要用]?(?:学|复习|安排)|不要)"),
    ("add", "(.{1,30}?)也?(?:加上|加进去|加进来)"),
)  # fmt: skip
_OPENERS = (
    r"(?:please|pls|and|but|also|then|just|maybe|can you|could you|let'?s|i think|i'?d like|i want"
    r"|(?:he|she|they|it|i) (?:needs?|should)(?: to)?|needs?|there'?s|there is)\b"
    r"|请|麻烦|另外|还有|然后|但是?|建议|应该|可以|还要|需要|再|把"
)
_CLOSERS = (
    r"\b(?:please|pls|too|as well|instead|entirely|altogether|for now|(?:to|from|in) the plan)"
    r"|[吧了啊]"
)
_GLUE = (
    r"\b(?:s?he's|they're|that's|it's|let's)\b"
    r"|\b(?:only|just|and|but|also|please|pls|thanks|make|it|its|is|are|be|should|the|a|an|to"
    r"|of|at|on|by|for|in|from|most|max|maximum|no|not|than|more|less|fewer|extra|another|add|cut"
    r"|reduce|shorten|shorter|longer|lower|decrease|increase|raise|extend|up|down|keep|leave|give"
    r"|set|change|move|moved|has|been|now|limit|cap|time|study|plan|day|date|end|ends|finish|until"
    r"|deadline|instead|enough|do|can|could|you|i|them|him|her|he|she|they|about|send|before"
    r"|ok|okay|looks?|good|fine|great|otherwise|too|much|long|this)\b"
    r"|不要?超过|不错|时间|学习|计划|日期|截止|结束|完成|最多|控制|以内|提前|推迟|延[长期后]|[缩减][短少]"
    r"|增加|调整|左右|可以|其他|谢谢|另外|[改调到成为在只学就把请的了吧是加多少再够好行太长前从每但能]"
)


@dataclass(frozen=True, slots=True)
class Changes:
    minutes: int | None = None
    start: date | None = None
    end: date | None = None
    rest_days: tuple[int, ...] = ()  # to add
    study_days: tuple[int, ...] = ()  # rest days to remove
    blocked: tuple[date, ...] = ()
    remind_at: str | None = None
    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    less: tuple[str, ...] = ()
    unread: str = ""  # the clauses that were not understood, as typed
    week: tuple[int | None, ...] = ()  # new minutes for some weekdays; None leaves a day as it is


@dataclass(slots=True)
class _Edits:
    subjects: dict[str, list[str]] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)

    def of(self, kind: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.subjects.get(kind, ())))


def read_changes(text: str, today: date, minutes_now: int, end: date | None = None) -> Changes:
    """What feedback asks for. A clause with any part not understood is also in `unread`.

    `end` is the plan's present end, which "extend by two weeks" counts from.
    """
    text, beyond = within_limit(text)
    sheet = UnreadText(text)
    remind_at = take_push_time(sheet)
    rest_days, study_days = take_weekdays(sheet, listed=False)
    edits = _Edits()
    minutes, new_start, new_end, lighter = None, None, None, False
    blocked: set[date] = set()
    day_lengths: list[DayLength] = []
    kind, day_clauses = "", []
    for start, stop in _clauses(sheet):
        clause = UnreadText(text[start:stop])
        clause.text = sheet.text[start:stop]
        if rx(_LIGHTER).fullmatch(fold(peel(clause.typed, _OPENERS, _CLOSERS))):
            lighter, kind = True, ""
            continue
        if end and (moved := _moved_end(clause.text, end)):
            new_end, kind = moved, ""
            continue
        if for_days := _day_lengths(clause):
            day_lengths, kind = day_lengths + for_days, ""
            day_clauses.append(trim(clause.typed))
            continue
        loose = loose_days(UnreadText(clause.typed), today)
        wanted = _minutes(clause, minutes_now, 7 - len(rest_days))
        dates = take_plan_dates(clause, today)
        if GAP in clause.text:
            # A mock's date is not the plan's end.
            if not rx(r"[一二三]模|模考|\bmock").search(clause.text):
                clause.take(EXAM)
            # "30 minutes starting Monday" does not put the whole plan off.
            begins = dates.start if wanted is None and clause.take(_BEGIN) else None
            left = rx(_GLUE).sub("", clause.text)
            # Minutes for one subject, or for some days only, are not the plan's minutes a day.
            partial = wanted is not None and loose
            second = _differ(wanted, minutes) or _differ(dates.end, new_end)
            if dates.unused or partial or second or any(char.isalnum() for char in left):
                edits.unread.append(trim(clause.typed))
            else:
                minutes, new_end = minutes if wanted is None else wanted, dates.end or new_end
                new_start = begins or new_start
                blocked.update(dates.blocked)
            kind = ""
        else:
            kind = _read_edit(clause.typed, kind, edits)
    if (week := minutes_by_day(day_lengths)) is None:
        edits.unread += day_clauses
    if lighter and minutes is None:
        minutes = max(minutes_now * 3 // 20 * 5, MIN_MINUTES)
    if minutes is not None:
        edits.unread = [each for each in edits.unread if not rx(_TOO_LONG).fullmatch(fold(each))]
    edits.unread += filter(None, [trim(beyond)])
    return Changes(
        minutes=minutes,
        start=new_start,
        end=new_end,
        rest_days=rest_days,
        study_days=study_days,
        blocked=tuple(sorted(blocked)),
        remind_at=remind_at,
        add=edits.of("add"),
        drop=edits.of("drop"),
        more=edits.of("more"),
        less=edits.of("less"),
        unread=("; " if text.isascii() else "；").join(edits.unread),
        week=tuple(week) if week and day_lengths else (),
    )


def _day_lengths(clause: UnreadText) -> list[DayLength]:
    """The new minutes of some weekdays, if the clause gives those and nothing else."""
    sheet = UnreadText(clause.text)
    lengths = take_day_lengths(sheet)
    left = rx(r"\b(?:make|it|only|just|and|please|pls|do|set)\b|[请把吧]").sub("", sheet.text)
    return [] if GAP in clause.text or any(map(str.isalnum, left)) else lengths


def _differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other


def _clauses(sheet: UnreadText) -> list[tuple[int, int]]:
    """Spans between punctuation, cut again where a conjunction starts a new instruction."""
    joint = rx(
        rf"\bbut\b|\band\b(?= (?:(?:{_VERBS}|also|move|finish|end)\b|{GAP}|\d{{1,3}} (?:min|h)))"
        rf"|(?<={GAP}\s)and\b|并且?|而且|同时|(?<![\x01-\x7f])\s(?=[每多少加去删不]|{GAP})"
    )
    bare_list = rx(r" (?:more|less)\b").match(sheet.text)  # "more optics less calculus"
    if bare_list:
        joint = rx(rf"{joint.pattern}|(?<=[a-z]{{4}})\s(?=(?:more|less)\s[a-z])")
    spans = []
    for clause in sheet.find(_CLAUSE):
        start = clause.start()
        for cut in joint.finditer(sheet.text, *clause.span()):
            spans.append((start, cut.start()))
            start = cut.end()
        spans.append((start, clause.end()))
    return [(start, stop) for start, stop in spans if trim(sheet.typed[start:stop])]


def _moved_end(words: str, end: date) -> date | None:
    """The end that a clause such as "extend by two weeks" gives, if it says nothing else."""
    clause = UnreadText(words)
    lengths = find_durations(clause)
    if len(lengths) != 1 or lengths[0].unit < DAY or lengths[0].seconds > MAX_DAYS * DAY:
        return None
    length = lengths[0]
    if clause.before(length.start, r"\b(?:to|in|than)|[到至为成]"):
        return None
    earlier = clause.take(_EARLIER)
    later = clause.take(_LATER)
    clause.cross(length.start, length.end)
    clause.take(rf"{EXAM}|\b(?:needs?|me|my|was|want)\b|我|需?要|想")
    if bool(earlier) == bool(later) or any(map(str.isalnum, rx(_GLUE).sub("", clause.text))):
        return None
    return days_later(end, replace(length, seconds=-length.seconds) if earlier else length)


def _minutes(clause: UnreadText, minutes_now: int, study_days: int) -> int | None:
    words = clause.text
    lengths = take_lengths(clause, study_days)
    if not lengths:
        for pattern, factor in ((r"\bhal(?:ve|f)\b|减半", 0.5), (r"\bdouble\b|[加翻]倍", 2)):
            if clause.take(pattern):
                return int(minutes_now * factor)
        bare = rx(rf"(?:\bto|make it|改[成为到]) (\d{{2,3}}) {GAP}* \Z").search(clause.text)
        if bare:
            clause.cross(*bare.span(1))
        return int(bare[1]) if bare else None
    if rx(r"too (?:much|long|short|little)|not enough|太[多长少短]|不够").search(words):
        clause.text = words  # a complaint names no new length
        return None
    length, minutes = lengths[0 if rx("instead of|rather than|而不是").search(words) else -1]
    target = clause.before(length.start, r"\b(?:to|than)|[到至为成]|超过|最多学?|至少学?")
    if not target and rx(rf"{_LESS}|\bcut\b|[减少缩]").search(words):
        return minutes_now - minutes
    if not target and rx(rf"{_MORE}|[加多]|延长").search(words):
        return minutes_now + minutes
    return minutes


def _read_edit(typed: str, previous: str, edits: _Edits) -> str:
    """Records one clause about subjects, and gives its kind so that a list can go on."""
    clause = peel(typed, _OPENERS, _CLOSERS)
    folded = fold(clause)
    if len(clause) <= 200 and (swap := rx(_SWAP).fullmatch(folded)):
        old, new = (
            split_subjects(clause[swap.start(group) : swap.end(group)])
            for group in ((1, 2) if swap[1] else (3, 4))
        )
        if old and new and not rx(WEEKDAYS).search(folded):
            edits.subjects.setdefault("drop", []).extend(old)
            edits.subjects.setdefault("add", []).extend(new)
            return "add"
    if rx(_APPROVAL).fullmatch(folded):
        return ""
    for kind, pattern in _EDITS:
        if len(clause) <= 200 and (match := rx(pattern).fullmatch(folded)):
            named = clause[match.start(1) : match.end(1)]
            subjects = split_subjects(named)
            # "Add harder questions" asks for no new subject.
            known = kind != "add" or all(is_academic(fold(name)) for name in subjects)
            if subjects and known and not rx(WEEKDAYS).search(folded):
                edits.subjects.setdefault(kind, []).extend(subjects)
                edits.unread += [] if only_names(named) else [trim(typed)]
                return kind
            break
    else:
        listed = split_subjects(clause)
        if previous and listed and rx(r"[a-z]+(?: and [a-z]+)?").fullmatch(folded):
            if rx(_GLUE).sub("", folded).strip():
                edits.subjects[previous].extend(listed)
            return previous
    edits.unread.append(trim(typed))
    return ""
