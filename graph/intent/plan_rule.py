"""The rule that spots a request for a study plan.

It accepts "make me a study plan", but not "plan an experiment" or "帮我讲讲线性规划".
"""

from graph.intent.clauses import ANY_DAY, ASKS, LONGEST, STUDY, first_clause
from schedules.parsing.durations import DAY, find_durations
from schedules.parsing.plan_limits import EXAM
from schedules.parsing.plan_request import NAMED_EXAM, read_plan_request
from schedules.parsing.private_remarks import KNOWN, asks_to_study, confides, is_academic
from schedules.parsing.typed_text import UnreadText, fold, rx

_MAKE = (
    r"(?:(?:i )?(?:make|create|build|give|get|draft|write|need|want|draw up|set up|put together)"
    r"(?: me| us)?|i(?:'d| would) like)\s"
)
_ZH_MAKE = r"(?:制[定订]|生成|安排|设计|[做定排出列整搞弄来]|写(?!一?篇))一?[个份下]?|一?[个份]"
# A request for a plan by name. `kind` stands before the noun, and `purpose` after it.
_BY_NOUN = (
    rf"(?P<make>{_MAKE})?(?:(?:an?|my)\s)?(?P<kind>(?:[\w+-]+\s){{0,3}}?)"
    r"(?:plan|timetable|schedule)"
    r"(?P<purpose>(?::| (?:for|to|on|in|until|by|before|with|and|so|because)\b).*)?",
    rf"(?P<make>(?:[^不别没]{{0,12}}[帮给替]我)?(?:{_ZH_MAKE}))?(?P<kind>.{{0,40}}?)"
    r"(?:计划表?|规划|时间表|plan)(?:一下)?(?P<purpose>[:\s].*)?",
)
_BY_VERB = (
    r"(?:plan|organi[sz]e|sort out)(?: out)?\s(.+)|(?:安排|规划)(.+)"
    r"|(.+)(?:怎么|如何|咋)(?:安排|规划)|(?:怎么|如何|咋)(?:安排|规划)(.+)"
)
_AIM = r"\bwant to (?:improve|raise|get (?:an?|to|it up))\b|想.{0,4}(?:提[高到升分]|考到)"
_WISH = r"\b(?:want|need|like|plan) to (?:learn|master|study|revise)\b|想.{0,8}(?:学|复习)"


def asks_for_a_plan(text: str, *, opens: bool) -> bool:
    """Whether the first clause asks for a study plan. `opens` says that none came before it."""
    clause = first_clause(text)
    for pattern in _BY_NOUN:
        if (asked := rx(pattern).fullmatch(clause)) and not rx(ASKS).search(asked["kind"]):
            kind, purpose = asked["kind"].strip(), asked["purpose"] or ""
            for_study = bool(rx(rf"(?:{STUDY})的?\Z").search(kind))
            if not asked["make"]:
                # With no verb, the words are a request only as a heading: "maths revision plan".
                if opens and (for_study or purpose) and _is_schoolwork(clause):
                    return True
            elif not (kind or purpose):
                # "Make a plan" is also a step in solving a problem.
                return opens or bool(rx(r"\b(?:i|me)\b|我").search(fold(text[:LONGEST])))
            elif for_study or _is_schoolwork(clause):
                return True
            elif rx(r" to (?:learn|study|revise|prepare for)\b").match(purpose):
                return not kind or _is_schoolwork(f"{kind} study")
            elif kind.endswith("的") and asks_to_study(kind):
                return True
    if asked := rx(_BY_VERB).fullmatch(clause):
        what = asked[asked.lastindex or 0]
        studies = rx(rf"(?:my )?(?:{STUDY})(?:\Z| for\b)").match(what)
        return bool(studies) or _is_schoolwork(clause)
    return False


def describes_a_plan(text: str) -> bool:
    """Whether it gives a plan's terms: "maths exam on 7 June, an hour a day".

    It may say more only if it names a school subject. The flow then asks about the rest.
    """
    folded = fold(text)
    if len(text) > LONGEST or rx(ASKS).search(folded):
        return False
    if not (asks_to_study(folded) or rx(rf"{EXAM}|{NAMED_EXAM}|{_AIM}").search(folded)):
        return False
    wanted = read_plan_request(text, ANY_DAY)
    mine = rx(r"\b(?:i|my|me)\b|我|想").search(folded)
    academic = [is_academic(fold(name)) for name in wanted.subjects]
    if not (mine or all(academic)) or (wanted.unread and (confides(folded) or not any(academic))):
        return False
    length = any(each.unit < DAY for each in find_durations(UnreadText(text)))
    daily = length and rx(r"day|daily|week|evening|night|[每天]|周末").search(folded)
    ahead = wanted.unclear_date or (wanted.end and wanted.end > ANY_DAY)
    wish = wanted.subjects and rx(rf"{_WISH}|{_AIM}").search(folded)
    # Two of the three are needed. One alone is only a remark: "I study two hours a day".
    return sum(map(bool, (daily or wanted.maybe_off, ahead, wish))) >= 2 and bool(daily or wish)


def _is_schoolwork(clause: str) -> bool:
    """Whether every word was read, and all that is to be planned is a subject or an exam."""
    wanted = read_plan_request(clause, ANY_DAY)
    known = all(rx(rf"(?:{KNOWN})\Z").search(fold(name)) for name in wanted.subjects)
    if wanted.unread or not known:
        return False
    return bool(wanted.subjects or wanted.exam or rx(STUDY).search(clause))
