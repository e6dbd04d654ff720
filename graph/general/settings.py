"""/settings: a student's zone, pushes and quiet hours, and for tutors their class's defaults."""

import re

from sqlalchemy import Connection

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.general.setting_names import SETTING
from graph.plans.managing import tutor_orders
from graph.plans.running.new_daily_limit import set_daily_limit
from graph.state import CommonState
from graph.texts import Markdown, moment, shorten
from memory.messaging import group_messages
from memory.people import roster
from schedules.parsing.short_answers import read_time_of_day
from schedules.study_plans import plan_store
from schedules.study_plans.types import DAILY_LIMIT
from schedules.timers import push_policy, timer_store
from schedules.timers.recurrence import Repeat
from schedules.zones import find_zone

MAX_HELPLINES = 500

_LANGUAGES = {
    "en": "en",
    "english": "en",
    "英文": "en",
    "英语": "en",
    "zh": "zh",
    "chinese": "zh",
    "中文": "zh",
}
_POLICIES = {"hints": "hint|提示", "attempt": "attempt|尝试|先做", "direct": "direct|直接"}
_OF_THE_CLASS = ("group", "policy", "messages", "helplines")
_UNTIL = re.compile(r"[-–—~～到至]|\bto\b|\buntil\b", re.I)
SWITCH = {"on": True, "开": True, "开启": True, "off": False, "关": False, "关闭": False}


async def settings(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    found = SETTING.fullmatch(state["text"])
    if not found:
        if not await _retimes_a_student(turn, state["text"]):
            _show(turn)
    elif turn.event.sender.anonymous and not found["group"]:
        turn.say(turn.texts("anonymous"))
    elif found["group"] and any(found.group("private", "quiet", "limit")):
        turn.say(turn.texts("own_setting"))
    elif found["private"]:
        _set_private(turn, found["value"])
    elif found["quiet"]:
        _set_quiet(turn, found["value"])
    elif found["limit"]:
        await set_daily_limit(turn, found["value"])
    elif found["time"]:
        await _set_time(turn, found["value"], bool(found["group"]))
    elif any(found.group(*_OF_THE_CLASS)) and (
        turn.chat.private or not turn.services.teaches(turn.student, turn.chat.key)
    ):
        turn.say(turn.texts("settings_class_refused"))
    elif any(found.group(*_OF_THE_CLASS)) and turn.chat.key.startswith(roster.SANDBOX_PREFIX):
        turn.say(turn.texts("settings_in_rehearsal"))
    elif found["policy"]:
        _set_policy(turn, found["value"])
    elif found["messages"]:
        _set_keeping(turn, found["value"])
    elif found["helplines"]:
        _set_helplines(turn, found["value"])
    elif found["zone"]:
        _set_zone(turn, found["value"], bool(found["group"]))
    else:
        _set_language(turn, found["value"], bool(found["group"]))


async def _retimes_a_student(turn: Turn, words: str) -> bool:
    """A tutor's "NAME time 19:00" is queued as an order."""
    known = await turn.services.database.read(tutor_orders.pupils, turn) if turn.taught else []
    name, rest = tutor_orders.leading_name(words, known)
    if not (name and (found := SETTING.fullmatch(rest)) and found["time"]):
        return False
    order = tutor_orders.Order(do="retime", words=found["value"], student=name)
    turn.later.insert(0, tutor_orders.start(order))
    return True


def _show(turn: Turn) -> None:
    blocks = [turn.texts("settings", now=moment(turn.now, turn.zone), person=turn.student.id)]
    options, texts = turn.student.options, turn.texts
    private = texts("switch_on" if options.get("private") else "switch_off")
    quiet = "-".join(push_policy.quiet_hours(options)) or texts("switch_off")
    blocks[0] = Markdown(f"{blocks[0]}\n{texts('settings_pushes', private=private, quiet=quiet)}")
    limit = texts("settings_limit", minutes=options.get("daily_limit") or DAILY_LIMIT)
    blocks[0] = Markdown(f"{blocks[0]}\n{limit}")
    blocks += [
        turn.texts(
            "settings_class",
            title=group.title,
            id=group.id,
            zone=group.timezone,
            language=group.language,
            policy=turn.texts(f"policy_{group.options.get('policy', 'hints')}"),
        )
        for group in turn.taught
    ]
    if turn.taught:
        blocks[-1] = Markdown(f"{blocks[-1]}\n{texts('settings_helplines')}")
    turn.say("\n\n".join(blocks))


def _set_zone(turn: Turn, name: str, for_class: bool) -> None:
    zone = find_zone(name)
    if zone is None:
        turn.say(turn.texts("no_such_zone", name=shorten(name, 40)))
        return
    if for_class:
        turn.write(set_class_zone, turn.chat.key, zone, turn.now)
    else:
        turn.write(roster.change_person, turn.student.id, timezone=zone)
        turn.write(_move, turn.student.id, zone, turn.now)
    turn.say(turn.texts("zone_set", now=moment(turn.now, zone)))


def _move(sql: Connection, person_id: str, zone: str, now: float) -> None:
    for item in timer_store.upcoming(sql, person_id):
        if item.repeat:
            timer_store.move(sql, item.id, item.repeat, zone, now)


def set_class_zone(sql: Connection, class_id: str, zone: str, now: float) -> None:
    """Set a class's time zone, and move the repeating reminders of members who follow it."""
    roster.change_class(sql, class_id, timezone=zone)
    for person_id in roster.without_own_zone(sql, class_id):
        for item in timer_store.upcoming(sql, person_id):
            elsewhere = item.chat_key != class_id and not item.origin["chat"]["private"]
            if item.repeat and not elsewhere:
                timer_store.move(sql, item.id, item.repeat, zone, now)


def _set_language(turn: Turn, name: str, for_class: bool) -> None:
    language = _LANGUAGES.get(name.strip().lower())
    if language is None:
        turn.say(turn.texts("no_such_language"))
        return
    if for_class:
        turn.write(roster.change_class, turn.chat.key, language=language)
    else:
        turn.write(roster.change_person, turn.student.id, language=language)
    turn.language = language
    turn.say(turn.texts("language_set"))


async def _set_time(turn: Turn, words: str, for_class: bool) -> None:
    time = read_time_of_day(words)
    database = turn.services.database
    daily = [
        item for item in await database.read(timer_store.upcoming, turn.student.id) if item.plan_id
    ]
    whose = f"{'class ' * for_class}{words}"
    if await tutor_orders.handed_on(turn, "retime", whose, has_own=bool(daily)):
        return
    if time is None:
        turn.say(turn.texts("no_such_time", text=shorten(words, 40)))
    elif not daily:
        turn.say(turn.texts("time_needs_plan"))
    else:
        for item in daily:
            repeat = Repeat(time=time, weekdays=list(range(7)))
            turn.write(timer_store.move, item.id, repeat, item.timezone, turn.now)
            turn.write(plan_store.amend, item.plan_id or "", {"remind_at": time, "own_time": True})
        lines = [turn.texts("time_set", time=time, zone=turn.zone)]
        classmates = await turn.services.database.read(timer_store.daily_in, daily[0].chat_key)
        if len({each.person_id for each in classmates}) > 2:
            lines.append(turn.texts("own_time_in_private"))
        if push_policy.is_quiet(turn.student.options, time):
            start, end = push_policy.quiet_hours(turn.student.options)
            lines.append(turn.texts("time_is_quiet", start=start, end=end))
        turn.say("\n".join(lines))


def _set_private(turn: Turn, word: str) -> None:
    private = SWITCH.get(word.strip().lower())
    if private is None:
        turn.say(turn.texts("private_how"))
        return
    turn.write(roster.change_own_options, turn.student.id, {"private": private})
    turn.say(turn.texts("private_on" if private else "private_off"))


def _set_quiet(turn: Turn, words: str) -> None:
    if (switch := SWITCH.get(words.strip().lower())) is not None:
        hours = push_policy.QUIET if switch else []
    else:
        ends = _UNTIL.split(re.sub(r"^from\b|^从", "", words.strip(), flags=re.I))
        hours = [_clock(end.strip()) for end in ends] if len(ends) == 2 else [""]
        if not all(hours) or hours[0] == hours[1]:
            turn.say(turn.texts("quiet_how"))
            return
    turn.write(roster.change_own_options, turn.student.id, {"quiet": hours})
    if hours:
        turn.say(turn.texts("quiet_set", start=hours[0], end=hours[1], zone=turn.zone))
    else:
        turn.say(turn.texts("quiet_off"))


def _clock(words: str) -> str:
    """A time as HH:MM, or "". A bare number is on the 24-hour clock, so "5" is 05:00."""
    if found := re.fullmatch(r"([01]?[0-9]|2[0-4])(?:[:：]([0-5][0-9])|点)?", words):
        return f"{int(found[1]) % 24:02}:{found[2] or '00'}"
    return read_time_of_day(words) or ""


def _set_policy(turn: Turn, words: str) -> None:
    for policy, pattern in _POLICIES.items():
        if re.search(pattern, words, re.I):
            turn.write(roster.change_options, turn.chat.key, {"policy": policy})
            turn.say(turn.texts("policy_set", policy=turn.texts(f"policy_{policy}")))
            return
    turn.say(turn.texts("no_such_policy"))


def _set_keeping(turn: Turn, word: str) -> None:
    keep = SWITCH.get(word.strip().lower())
    if keep is None:
        turn.say(turn.texts("on_or_off"))
        return
    turn.write(set_keeping, turn.chat.key, keep)
    turn.say(turn.texts("messages_kept" if keep else "messages_not_kept"))


def set_keeping(sql: Connection, class_id: str, keep: bool) -> None:
    roster.change_options(sql, class_id, {"keeps_messages": keep})
    if not keep:
        group_messages.erase(sql, class_id)


def are_helplines(lines: str) -> bool:
    """Whether they are short enough, and hold a number or a web address."""
    return len(lines) <= MAX_HELPLINES and bool(re.search(r"\d|\w\.\w", lines))


def _set_helplines(turn: Turn, words: str) -> None:
    lines = " ".join(words.split())
    if lines.lower() in ("default", "reset", "off", "默认", "恢复默认", "关闭"):
        turn.write(roster.change_options, turn.chat.key, {"helplines": ""})
        turn.say(turn.texts("helplines_reset"))
    elif not are_helplines(lines):
        turn.say(turn.texts("helplines_how", limit=MAX_HELPLINES))
    else:
        turn.write(roster.change_options, turn.chat.key, {"helplines": lines})
        turn.say(turn.texts("helplines_set", lines=lines))


FLOW = Flow(nodes={"settings": settings})
