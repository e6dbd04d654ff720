"""Chat commands and their Chinese aliases."""

import re

from adapters.messages import MenuItem
from graph.texts import Texts

ALIASES = {
    "help": ("帮助", "start"),
    "ask": ("提问", "问"),
    "plan": ("计划",),
    "today": ("今天", "今日"),
    "remind": ("提醒",),
    "reminders": ("提醒列表", "我的提醒"),
    "quiz": ("测验", "考考我"),
    "review": ("复习",),
    "mistakes": ("错题本", "错题"),
    "tutor": ("找老师", "老师"),
    "profile": ("档案",),
    "link": ("绑定",),
    "export": ("导出",),
    "forget": ("忘记我", "删除数据"),
    "privacy": ("隐私",),
    "progress": ("进度",),
    "mark": ("批改",),
    "pause": ("暂停",),
    "resume": ("恢复", "继续计划"),
    "new": ("新对话",),
    "stop": ("停止",),
    "settings": ("设置",),
    "pending": ("待审批", "待审"),
    "console": ("控制台",),
    "class": ("班级",),
    "materials": ("资料",),
    "prepare": ("备课",),
}
_BARE = (
    "help",
    "today",
    "new",
    "stop",
    "pending",
    "progress",
    "resume",
    "class",
    "review",
    "export",
    "forget",
    "privacy",
    "console",
)
_FOR_TUTORS = ("pending", "class", "console", "materials", "prepare")
_NAMES = {alias: name for name, aliases in ALIASES.items() for alias in (name, *aliases)}
# Chinese is written without spaces, so its commands need none after them.
_CHINESE = "|".join(sorted((name for name in _NAMES if not name.isascii()), key=len, reverse=True))
_COMMAND = re.compile(rf"[/／]({_CHINESE}|[a-z_]+(?![a-z_0-9/])|[\u3400-\u9fff]+)[\s:：]*", re.I)


def split_command(text: str) -> tuple[str, str]:
    """The command's English name, or its own if unknown, or "" if there is none; and the rest."""
    text = text.strip()
    found = _COMMAND.match(text)
    if not found:
        return "", text
    typed = found[1].lower()
    return _NAMES.get(typed, typed), text[found.end() :]


def menu() -> list[MenuItem]:
    return [
        MenuItem(
            name,
            aliases[0],
            Texts("en").plain(f"menu_{name}"),
            Texts("zh").plain(f"menu_{name}"),
            takes_text=name not in _BARE,
            for_tutors=name in _FOR_TUTORS,
        )
        for name, aliases in ALIASES.items()
    ]
