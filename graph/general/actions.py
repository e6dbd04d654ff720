"""Settings, help and the replies that need no materials, as actions."""

import re
from dataclasses import replace
from typing import Literal

from pydantic import Field

from graph.actions.arguments import Arguments, Refusal
from graph.actions.declaration import Action, Step, Words
from graph.context.turn import Turn
from graph.flow import Flow
from graph.general.setting_names import SETTING
from graph.state import CommonState
from graph.texts import shorten
from schedules.zones import find_zone

_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d"
# For each setting: its word in /settings, the pattern of a valid value, and the locale key of the
# error for an invalid one.
_SETTINGS = {
    "timezone": ("timezone", r".+", "no_such_zone"),
    "language": ("language", "en|zh", "no_such_language"),
    "push_time": ("time", _TIME, "no_such_time"),
    "private_pushes": ("private", "on|off", "on_or_off"),
    "quiet_hours": ("quiet", f"on|off|{_TIME}-{_TIME}", "quiet_how"),
    "daily_limit": ("limit", r"off|\d+", "limit_unclear"),
    "policy": ("policy", "hints|attempt|direct", "no_such_policy"),
    "keep_messages": ("messages", "on|off", "on_or_off"),
    "helplines": ("helplines", r".+", "call_unclear"),
}
_OF_CLASS = ("policy", "keep_messages", "helplines")


class _Setting(Arguments):
    name: Literal[
        "timezone", "language", "push_time", "private_pushes", "quiet_hours", "daily_limit"
    ]
    value: str = Field(description="IANA zone, en/zh, HH:MM, on/off, HH:MM-HH:MM or minutes")


class _TutorsSetting(Arguments):
    name: Literal[
        "timezone",
        "language",
        "push_time",
        "private_pushes",
        "quiet_hours",
        "daily_limit",
        "policy",
        "keep_messages",
        "helplines",
    ]
    value: str = Field(
        description="IANA zone, en/zh, HH:MM, on/off, HH:MM-HH:MM or minutes. policy: hints, "
        "attempt (the solution only after a try) or direct"
    )
    for_class: bool = Field(False, description="The class's timezone, language or push_time")


async def _change_setting(turn: Turn, given: _Setting | _TutorsSetting) -> list[Step]:
    texts, value = turn.texts, given.value
    word, values, fault = _SETTINGS[given.name]
    if not re.fullmatch(values, value, re.S) or (word == "timezone" and not find_zone(value)):
        raise Refusal(texts(fault, name=shorten(value, 40), text=shorten(value, 40)))
    for_class = isinstance(given, _TutorsSetting) and (given.for_class or given.name in _OF_CLASS)
    if for_class and given.name == "push_time":
        # Its flow asks which plan, and for confirmation.
        return [Step(CommonState(flow="settings", text=f"class time {value}"))]
    if for_class and turn.chat.private:
        raise Refusal(texts("settings_class_refused"))
    if for_class and given.name not in (*_OF_CLASS, "timezone", "language"):
        raise Refusal(texts("setting_not_for_class"))
    if word == "timezone" and not for_class:
        # "I'm in London now, remind me at 7" means 7 o'clock there. This stores nothing.
        turn.student = replace(turn.student, timezone=find_zone(value) or "")
    state = CommonState(flow="settings", text=f"{'class ' * for_class}{word} {value}")
    name = texts.plain(f"setting_{given.name}")
    change = texts("will_set_for_class" if for_class else "will_set", name=name, value=value)
    return [Step(state, change, reaches_others=for_class)]


async def _show_settings(_turn: Turn, _words: Words) -> list[Step]:
    return [Step(CommonState(flow="settings", text=""))]


FLOW = Flow(
    actions=(
        Action(
            name="change_setting",
            node="settings",
            description="Only when asked to.",
            arguments=_Setting,
            tutor_arguments=_TutorsSetting,
            prepare=_change_setting,
            confirm="after_reading",
        ),
        Action(
            name="show_settings",
            node="settings",
            description="",
            prepare=_show_settings,
            commands=("settings", "设置"),
            takes_text=True,
            keywords=True,
            reads=lambda _turn, text: SETTING.fullmatch(text) is not None,
            for_anonymous_admins=True,
        ),
        Action(
            name="new_chat",
            node="new",
            description="",
            commands=("new", "新对话"),
            confirm="after_reading",
        ),
        Action(name="stop", node="stop", commands=("stop", "停止"), keeps_nothing=True),
        Action(
            name="help",
            node="help",
            description="",
            commands=("help", "帮助", "start"),
            keeps_nothing=True,
        ),
        # With no model, the local rules lead to these.
        Action(name="chat", node="chat", counts=True, keeps_nothing=True),
        Action(name="clarify", node="clarify", keeps_nothing=True, intent="planning"),
        Action(name="comfort", node="comfort", keeps_nothing=True, intent="emotional"),
        Action(name="crisis", node="crisis", keeps_nothing=True, intent="emotional"),
    ),
)
