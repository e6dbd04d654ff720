"""What the words after /plan ask for: a plan, one for the class, a change or an export."""

import re

FOR_CLASS = re.compile(
    r"^class\b(?!\s*\d)|\bfor (?:the |my )?(?:whole class|class|everyone)\b|[给为]?全班(?:同学)?",
    re.I,
)
_SUBCOMMANDS = {
    "amend": re.compile(r"(?:change|edit|adjust)\b(?! of)|修改|调整", re.I),
    "show_plan": re.compile(r"(?:export|show|download)\b|导出|查看|下载", re.I),
}


def node_for(text: str) -> str:
    for node, opening in _SUBCOMMANDS.items():
        if opening.match(text):
            return node
    return "plan_class" if FOR_CLASS.search(text) else "plan"
