"""What the words after /plan ask for: a plan, one for the class, or something done to one."""

import re

FOR_CLASS = re.compile(
    r"^class\b(?!\s*\d)|\bfor (?:the |my )?(?:whole class|class|everyone)\b|[给为]?全班(?:同学)?",
    re.I,
)
# In the words of a command that acts on a running plan.
OF_CLASS = re.compile(
    r"(?:^\s*(?:the\s+)?(?:whole\s+)?(?:class|everyone)|\bfor (?:the |my )?(?:whole class|class"
    r"|everyone))\b(?:['’]s)?(?:\s+plan\b)?|(?:[给为把]?全班(?:同学)?|^\s*班级)的?(?:计划)?",
    re.I,
)
# "/plan resume writing, by June" asks for a plan.
_BRIEF = r"(?![^,，]*[,，])"
_SUBCOMMANDS = {
    "amend": r"(?:change|edit|adjust)\b(?! of)|修改|调整",
    "show_plan": r"(?:export|show|download)\b|导出|查看|下载",
    "end_plan": rf"(?:stop\b|停止|终止){_BRIEF}",
    "pause": rf"(?:pause\b|暂停){_BRIEF}",
    "resume": rf"(?:resume\b|恢复){_BRIEF}",
}
# "/计划 全班 修改 …" means the same as "/计划 修改 全班 …".
_OPENINGS = {
    node: re.compile(rf"\s*(?P<whose>class\s+|全班\s*)?(?:{words})[\s:：,，]*", re.I)
    for node, words in _SUBCOMMANDS.items()
}


def node_for(text: str) -> str:
    for node, opening in _OPENINGS.items():
        if opening.match(text):
            return node
    return "plan_class" if FOR_CLASS.search(text) else "plan"


def after_subcommand(text: str) -> str:
    found = next(filter(None, (opening.match(text) for opening in _OPENINGS.values())), None)
    return f"{found['whose'] or ''}{text[found.end() :]}" if found else text
