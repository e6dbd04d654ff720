"""The rule that spots a request for a reminder.

It accepts "remind me at 7 to pack", but not "remind me who Stalin was" or "妈妈7点叫我起床".
"""

from datetime import UTC, datetime, time

from graph.intent.clauses import ANY_DAY, ASKS, LONGEST
from schedules.parsing.dates import DATE_WORD
from schedules.parsing.reminder import read_reminder
from schedules.parsing.reminder_cues import Delay, find_groups
from schedules.parsing.time_of_day import FoundClock
from schedules.parsing.typed_text import GAP, HAN, UnreadText, rx

# In these patterns GAP stands for a run of words that was read as a time.
_REMIND = (
    r"remind (?:me|us)\b"
    r"|(?:(?:set|add|create|make|get|(?:i )?(?:need|want)|i(?:'d| would) like)(?: up| me)? )?"
    rf"(?:an? )?(?:new )?(?:reminder|alarm|timer)(?= (?:\Z|{GAP}|(?:to|for|about|at)\b|:))"
    r"|提醒(?:一?下)?我们?|(?:[设定加建]|设置|添加)一?个?"
    rf"(?:{GAP}{HAN}{{0,12}}?)?(?:提醒|闹[钟铃])"
)
# These mean a reminder only with a time: "call me at 7", but not "call me Sam".
_CALL = (
    r"(?:wake|ping|nudge|notify|alert|buzz|text|message|call) me\b(?: up\b)?|get me up"
    r"|tell me(?= to\b)|let me know|(?:[叫喊催戳]|叫醒|唤醒|通知|remind|ping|call)我|提醒一?下"
)
_FORGET = r"(?:don'?t|do not) let me forget|别让我忘"
# Only a time may come before the request. The flow asks about a date that it cannot read.
_BEFORE = (
    rf"(?:{GAP}|{DATE_WORD}|[-/]\d\d?|[\s,]|(?:on|at|in|by|please|can you)\b"
    r"|的时候|[之以]前|左右|准时|提前|记得|别忘了|[帮给]我|[在请都你]){0,12}?"
)
_REQUEST = rf"{_BEFORE}(?:(?P<remind>{_REMIND})|(?P<forget>{_FORGET})|{_CALL})"
_TIME_FIRST = rf"(?:for|at|on|when it'?s|一[下声]|[,在])? {GAP}"


def asks_for_a_reminder(plain: str) -> bool:
    """Whether words, as `clauses.plain` gives them, open with a request to be reminded."""
    if not rx(r"remind|alarm|timer|\bme\b|提醒|闹|我").search(plain[:80]):
        return False
    sheet = UnreadText(plain[:LONGEST])
    groups = find_groups(sheet.typed, ANY_DAY)
    for group in groups:
        sheet.cross(group[0].start, group[-1].end)
    request = rx(_REQUEST).match(rx(f"{GAP}+").sub(GAP, sheet.text))
    exact = any(isinstance(cue, FoundClock | Delay) for group in groups for cue in group)
    if not request:
        return exact and _opens_with_an_unread_date(sheet.typed)
    rest = request.string[request.end() :].strip()
    if GAP in request[0] or rx(_TIME_FIRST).match(rest):
        return exact or not rx(ASKS).search(rest) or bool(rx(r"\bto\b").search(rest))
    # No time stands next to the request, so the words after it must clearly be a task.
    if rx(r"(?:to|2)\b|\Z").match(rest):
        return exact or bool(request["remind"] or request["forget"])
    if not groups or rx(ASKS).search(rest):
        return False
    if request["remind"]:
        return bool(rx(rf"(?:about|that|my|for)\b|:|{HAN}|.{{0,40}}{GAP} to\b").match(rest))
    return bool(request["forget"]) or (exact and bool(rx(HAN).match(rest)))


def _opens_with_an_unread_date(plain: str) -> bool:
    """Whether it is a request but for its first words, as "国庆节后第一天早上7点提醒我" is."""
    now = datetime.combine(ANY_DAY, time(), UTC)
    asked = read_reminder(plain, now)
    if asked.guesses or not asked.doubt or not plain.startswith(asked.doubt):
        return False
    rest = plain.removeprefix(asked.doubt).strip()
    return not read_reminder(rest, now).doubt and asks_for_a_reminder(rest)
