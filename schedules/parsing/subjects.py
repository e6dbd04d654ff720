"""Finds the names of subjects in what is left of a sentence once its limits are read."""

import re
from dataclasses import dataclass
from datetime import date

from schedules.parsing.dates import DATE_WORD, WEEKDAYS
from schedules.parsing.durations import find_durations
from schedules.parsing.festivals import chinese_festival
from schedules.parsing.plan_limits import EXAM, loose_days
from schedules.parsing.private_remarks import (
    KNOWN,
    SCHOOL_SUBJECT,
    asks_to_study,
    confides,
    is_academic,
    is_personal,
    is_plain_name,
)
from schedules.parsing.time_of_day import find_clocks, find_periods
from schedules.parsing.typed_text import GAP, HAN, Span, UnreadText, fold, peel, rx

_PLAN = (
    r"\A /\w+|\b(?:(?:study|revision|review|learning|prep|practice) )?"
    r"(?:plan|schedule|timetable|roadmap)\b"
    r"|的?(?:复习|学习|备考|冲刺|训练)?(?:计划表?|规划|时间表)"
)
_SEASON = (
    r"\b(?:by|until|till?|before|over|during|this|next)\s(?:the\s)?"
    r"(?:summer|winter|easter|christmas|half[\s-]term|holidays?)(?:\s(?:holidays?|break))?\b"
    r"|[寒暑]假(?!作业)(?:期间|里)?"
)
_NEXT = r"\bnext (?:week|month)\b|下个?(?:周|星期|礼拜|月)"
_EN_FILLER = (
    "hi|hey|hello|please|pls|plz|thanks|thank you|ok|okay|so|can|could|would|will|you|u|i|i'm|im"
    "|i'd|i've|i'll|we|me|my|our|am|is|are|it|it's|its|be|have|has|got|need|needs|want|wanna|like"
    "|help|make|create|build|give|get|draw up|set up|put together|write|do|to|for|on|in|at|by|of"
    "|with|about|abt|around|over|within|before|until|till?|from|a|an|the|some|both|and|but|also|then"
    "|only|just|study|studying|learn|revise|revising|review|prepare|preparing|prep|practi[sc]e"
    "|master|cover|covering|finish|pass|ready|spend|spare|manage|have time|free|available|next|up"
    "|coming|upcoming|start|starting|begin|beginning|onwards|left|max|most|new|good|maybe|roughly|there's|which|that|how"
    "|should|what|trying|going|really|improve|better|catch up|brush up|every|each|day|days"
    "|big|revision|doing|taking"
    r"|(?:bad|terrible|weak|behind|struggling|struggle|stuck)(?= (?:at|in|with|on)\b)"
)
_OPENERS = (
    rf"(?:{_EN_FILLER})(?![a-z'+#-])(?:(?<!\ba)|(?! levels?\b))"
    r"|(?:安排|复习|学习?|准备|制定)下(?![个周月学册])"
    r"|你好|老师|请你?|麻烦你?|能不能|可不可以|可以|能(?![量源])|帮[我忙]?|给我|[为替]我|我们?的?|你"
    r"|想要?|需要|要|打算|希望|准备|制[定订作]|安排|生成|设计(?=一?[个份])|[做定来写列出排](?=一?[个份下]|\Z)"
    r"|一?[个份](?!人)|一下|关于|针对|复习|学[习会完好]?(?![术前])|自学|备考|掌握|提高|搞定|背完?|冲刺"
    r"|还[有剩]|距离?|离(?!散)|大概|大约|最多|只[有能]?|[之以]?[前内](?![端燃])|就要?|[在从到用的是把]|有(?![机限])"
    r"|参加|为期|[下这本]个?[周月]的|科目是?|主要是?|包括|开始|起(?!源)|以及|[和与跟]"
)
_CLOSERS = (
    rf"(?<![a-z'])(?:{_EN_FILLER.replace('|i|', '|').replace('|a|', '|')}|date|time|now|soon)"
    r"|\s(?:a(?<!vitamin\sa)|(?<=and\s)i)"
    r"|谢谢|左右|时间|复习|(?<!机器)(?<!深度)(?<!强化)学习|学完|一下|还[有剩]|[之以]前|[两三四几]门课?|怎么"
    r"|不太?好|(?:很|比较|太|有点)[差弱]|可以|就?要|[的吗吧呢啊了在是有]"
)
_TALK = (
    r"\b(?:i|i'm|im|you|we|is|are|was|am|it|it's|not|no|don'?t|can'?t|too|very|because|if|when"
    r"|this|that|them|things?|stuff|everything|anything|something|week|month|year|harder|easier)\b"
    r"|\b(?:stressed|worried|anxious|nervous|scared|tired|busy|lost|behind|panicking|confused)\b"
    r"|\A(?:breaks?|rest|changes?|fun|problems?|worries|way|detail|variety|油|休息|任务|内容)\Z"
    r"|休息|\brest days?\b|\bdays? off\b"
    r"|[我你他她很太不没]|怎么|什么|这|那|[下本]个?[周月]|比较|有点|[焦担][虑心]"
)
_LIST = rf"[^,;:。!?\n、/&{GAP}]+"
_AND = (
    r"\b(?:and|plus|as well as)\b|\s\+\s|(?<![a-z+])\+|\.(?![a-z\d])|以及|还有"
    r"|(?<![饱求中共])和|[跟及]|与(?!数理)|(?<=[^\x00-\x7f])\s(?=[^\x00-\x7f])"
)
_BREAK = (
    r"[,;。!?\n()]|\.(?![a-z\d])|\s-\s"
    r"|\b(?:because|cos|since|so|but|(?:al)?though|due to|despite)\b"
    r"|\b(?:and|as|while|after|when|with)(?=\s(?:i|i'm|my)\b)|因为|由于|所以|但是|不过|虽然"
    r"|\band(?=\s(?:need|want|would|can|please)\b)|\s(?=我)|(?=帮我|[想要](?:学|复习))"
    r"|(?<=[^\x00-\x7f])\s(?=[^\x00-\x7f])"
)
# What a subject's name never holds: a time, an exam grade, or the small words of a clause.
_CLAUSE_WORD = (
    rf"\A(?:{DATE_WORD})|(?:{DATE_WORD})\Z|\d (?:%|分|marks?\b|points?\b)|\A[\d.]+(?:\s|\Z)"
    r"|\b(?:after|before|during|until|from|at|more|less|mostly|mainly|especially|except|skip|focus"
    r"|want|need|aim\w*|target|goal|grades?|scores?|marks|first(?=\Z)|students?|an?\s[a-f\d]\b)\b"
    r"|\A[a-f]\*|平[时常]|放学|自习|[前后时]\Z|[想要到得把先再都也就只]|目标|重点|主要|为主|及格|[多少][学做练点些]"
)
_WEAK_AT = r"\b(?:bad|terrible|weak|behind|struggl\w+|stuck)\b|[差弱]|不太?好"
# Wishes such as "get an A". Every word in them is filler, so they would otherwise go unnoticed.
_WISH = r"\ban?\s[a-e]\b(?!-| level)|\b(?:start|begin)\w* with\b"
_SAID_OF_A_SUBJECT = (
    rf"[给帮替为让]|(?![初高大小][一二三中学]|.年级|[中世]){HAN}{{3,20}}(?:{SCHOOL_SUBJECT})"
)
_LEVEL = r"\A(?:i?gcse|a[\s-]?level|ib|ap)\s"
_ANY_DAY = date(2000, 1, 1)
_LONGEST = 60


@dataclass(frozen=True, slots=True)
class Subjects:
    names: tuple[str, ...]
    # The clauses with words that are neither a name nor filler.
    unread: tuple[Span, ...]
    # Each mention of a subject, and where it stands.
    places: tuple[tuple[str, int], ...] = ()


def read_subjects(sheet: UnreadText) -> Subjects:
    """The subjects of a plan request whose dates and minutes are crossed out already.

    It also gives the clauses that say something else.
    """
    times = [(each.start, each.end) for each in find_clocks(sheet) if not each.weak]
    times += [(each.start, each.end) for each in find_periods(sheet)]
    times += [match.span() for match in sheet.find(f"{_SEASON}|{_NEXT}")]
    for span in times:
        sheet.cross(*span)
    sheet.take(_PLAN)
    sheet.take(EXAM)
    sheet.take(r"\bremind me\b|提醒我?")
    left = "".join(
        GAP if seen == GAP else char for char, seen in zip(sheet.typed, sheet.text, strict=True)
    )
    any_known = bool(rx(KNOWN).search(sheet.text))
    names: dict[str, str] = {}
    unread, on_days = [], []
    places: list[tuple[str, int]] = []
    clauses = [(start, stop, _pieces(left[start:stop])) for start, stop in clauses_of(sheet)]
    any_academic = any(_is_schoolwork(name) for *_, pieces in clauses for name in pieces)
    for start, stop, pieces in clauses:
        clause = fold(sheet.typed[start:stop])
        kept = [
            name
            for at, name in enumerate(pieces)
            if _is_name(name)
            and _is_subject(fold(name), clause, not names, any_known, at == 0)
            and _is_listed(name, left[start:stop], clause, leads=not (names or any_academic))
        ]
        timed = any(start <= at < stop for at, _ in times)
        if len(kept) < len(pieces) or timed or rx(_WISH).search(sheet.text, start, stop):
            unread.append((start, stop))
        elif kept and _has_habit(clause):
            on_days.append((start, stop, len(kept)))
        at = start
        for name in kept:
            at = left.index(name, at)
            # "GCSE maths" and "maths" are one subject.
            places.append((names.setdefault(rx(_LEVEL).sub("", fold(name)), name), at))
    # "Physics on Mondays" gives one subject days of its own, which a request cannot hold.
    unread += [(start, stop) for start, stop, count in on_days if count < len(names)]
    if not names:  # "我最近失眠想复习数学" has its subject inside the remark
        names = {match[0]: left[match.start() : match.end()] for match in sheet.find(KNOWN)}
    return Subjects(tuple(names.values()), tuple(unread), tuple(places))


def _is_schoolwork(piece: str) -> bool:
    return is_academic(fold(piece)) and _is_name(piece)


def _is_listed(name: str, left: str, clause: str, *, leads: bool) -> bool:
    """Whether a name is known to be schoolwork, or stands where only a subject would.

    That is in one list with schoolwork, or after "study", or first in a request that names none.
    """
    if is_academic(fold(name)):
        # "For Tom maths" and "给小明做个数学" hold a subject, but are none.
        person = re.search(r"\bfor [A-Z][a-z]+ [a-z]", left) and not is_academic(
            fold(name.split()[0])
        )
        return not (person or rx(_SAID_OF_A_SUBJECT).match(fold(name)))
    lists = [each for each in rx(f"[^:：{GAP}]+").findall(left) if _pieces(each)]
    own = next((each for each in lists if name in each), "")
    if any(map(_is_schoolwork, _pieces(own))):
        return not rx(r"\bfor\s|[给帮替为]").search(fold(own[: own.index(name)])[-4:])
    studied = rx(r"\b(?:study|learn|revise|review|master)\b|学|复习").search(
        clause[: clause.find(fold(name))]
    )
    return lists[:1] == [own] and (leads or bool(studied and not rx(_PLAN).search(clause)))


def clauses_of(sheet: UnreadText) -> list[Span]:
    whole = fold(sheet.typed)
    # A space in Chinese splits clauses even beside crossed-out text. A date's comma does not.
    breaks = [
        match.span() for match in rx(_BREAK).finditer(whole) if sheet.text[match.start()] != GAP
    ]
    cuts = [0, *(at for span in breaks for at in span), len(whole)]
    return list(zip(cuts[::2], cuts[1::2], strict=True))


def split_subjects(text: str) -> tuple[str, ...]:
    """The names in a list such as "calculus, optics and waves", as typed and without repeats."""
    names: dict[str, str] = {}
    for name in filter(_is_name, _pieces(text)):
        names.setdefault(fold(name), name)
    return tuple(names.values())


def only_names(text: str) -> bool:
    """Whether `split_subjects` leaves nothing out but filler."""
    return all(map(_is_name, _pieces(text)))


def may_be_several(name: str) -> bool:
    """Whether a name may be subjects run together. 化学生物 is two, but 生物化学 can be one."""
    folded = fold(name)
    return len(rx(KNOWN).findall(folded)) > 1 or (
        len(folded) > 1 and set(folded) <= set(SCHOOL_SUBJECT) and not rx(KNOWN).search(folded)
    )


def _pieces(text: str) -> list[str]:
    """The items of a list, less the filler around each."""
    sheet = UnreadText(text)
    sheet.take(_AND)
    pieces = []
    for match in sheet.find(_LIST):
        piece = peel(text[match.start() : match.end()], _OPENERS, _CLOSERS)
        folded = fold(piece)
        if rx(f"(?:{SCHOOL_SUBJECT}){{3,9}}|(?:语文|数学|英语){{2}}").fullmatch(folded):
            pieces += [piece[at : at + 2] for at in range(0, len(piece), 2)]
        elif any(map(str.isalnum, piece)) and folded not in ("i", "a"):
            pieces.append(piece)
    return pieces


def _is_name(piece: str) -> bool:
    folded = fold(piece)
    return (
        len(piece) <= _LONGEST
        and any(map(str.isalpha, piece))
        and not rx(f"{_TALK}|{_CLAUSE_WORD}").search(_without_numeral(folded))
        and not is_personal(folded)
        and not (
            rx(HAN).search(folded) and rx(rf"{WEEKDAYS}|每|\A{chinese_festival()}").search(folded)
        )
    )


def _is_subject(name: str, clause: str, first: bool, any_known: bool, opens: bool) -> bool:
    """Whether a name is something to study, judged by the clause that it stands in.

    `first` says that no earlier clause named a subject, and `opens` that it is first in its own.
    """
    if rx(KNOWN).fullmatch(name):
        return True
    asked = bool(asks_to_study(clause) or rx(EXAM).search(clause))
    sheet = UnreadText(clause)
    timed = bool(find_durations(sheet))
    # A word beside a weekday or duration is more often an activity ("football") than a subject.
    if _has_habit(clause) and not (first and opens and (asked or (timed and not any_known))):
        return asked and is_academic(name)
    if not first and rx(_WEAK_AT).search(clause):
        return False
    dated = timed or rx(DATE_WORD).search(clause)
    if dated and not (first or asked or is_academic(name)):
        return False
    return is_plain_name(name, clause, first=first) or (asked and not confides(clause))


def _has_habit(clause: str) -> bool:
    """Whether it names a weekday that is neither a day off nor a deadline."""
    return bool(rx(WEEKDAYS).search(clause)) and any(
        rx(WEEKDAYS).search(clause, *span) for span in loose_days(UnreadText(clause), _ANY_DAY)
    )


def _without_numeral(name: str) -> str:
    """Remove false signs of conversation, such as the I of "Calculus I" and the 不 of 不等式."""
    return rx(r"\si\Z|不等式|不定[积式]|太阳|吉他").sub("", name)
