"""What a message wants: by command, rule or classifier, and by the fast model only when unsure."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from graph import small_talk
from graph.care import asking, in_danger
from graph.classifier import Intent, classify
from graph.commands import ALIASES, split_command
from graph.models import Models
from graph.understanding import is_attempt, is_follow_up, is_problem, is_vague, wants

Tier = Literal["command", "rule", "classifier", "model"]

# The chance at which the classifier's word is taken without asking the model.
SURE = 0.6
# The words of these rules turn up in questions too ("苏联为什么崩溃"), so a classifier that is
# this sure of a question overrules them.
_ALSO_IN_SCHOOLWORK = ("plan", "comfort")
_OVERRULES = 0.8


@dataclass(frozen=True, slots=True)
class Route:
    intent: Intent
    tier: Tier
    # A command's English name, or one of the flows that have none: crisis, comfort, chat, unknown.
    flow: str
    # The message less its command.
    text: str

    @property
    def crisis(self) -> bool:
        return self.flow == "crisis"


class _Sorted(BaseModel):
    intent: Intent
    danger: bool = False


_INTENTS: dict[str, Intent] = {
    **dict.fromkeys(("ask", "mark", "prepare", "quiz", "review", "mistakes"), "academic"),
    **dict.fromkeys(
        (
            "plan",
            "today",
            "remind",
            "reminders",
            "pending",
            "progress",
            "pause",
            "resume",
            "amend",
            "show_plan",
        ),
        "planning",
    ),
    **dict.fromkeys(("crisis", "comfort"), "emotional"),
}
_FLOWS = {"academic": "ask", "emotional": "comfort", "other": "chat"}

_QUESTION = re.compile(
    r"[?？]|^(?:what|why|how|when|where|who|which|explain|define|solve|prove|calculate|find)\b"
    r"|什么|[为是]啥|啥(?:是|意思)|怎么|怎样|如何|多少|哪|[吗呢]\W*$|^(?:请问|解释|求|证明|计算)",
    re.I,
)
_FEELINGS = (
    r"stress(?:ed|ful)?|anxious|anxiety|worried|nervous|scared|afraid|sad|depressed|lonely|upset"
    r"|overwhelmed|exhausted|tired|burn(?:t|ed)\s+out|hopeless|useless|worthless|stupid|miserable"
    r"|unhappy|frustrated|panick?ing|crying|bullied|a\s+failure"
)
# The first rule that fits decides.
_RULES = [
    (flow, re.compile(pattern, re.I | re.X))
    for flow, pattern in (
        (
            "quiz",
            r"""^(?:please\s+|can\s+you\s+)?(?:quiz|test)\s+(?:me|the\s+class)\b
            | \bgive\s+me\s+(?:a\s+quiz|(?:some|a\s+few|\d+)\s+(?:practice\s+)?questions)
            | 考考我 | 考一?下我 | ^(?:请|给我|帮我)*[出来][几一两三五\d]+道.{0,12}题""",
        ),
        ("review", r"^(?:let['’]?s\s+)?review\s+my\s+mistakes | ^(?:我[想要])?复习一?下?错题"),
        ("mistakes", r"\b(?:show|list|export)\s+(?:me\s+)?my\s+mistakes\W*$ | ^.{0,6}错题本\W*$"),
        (
            "tutor",
            r"""\b(?:talk|speak)\s+to\s+(?:a|my|the)\s+(?:human|real\s+person|tutor)\W*$
            | ^(?:please\s+)?ask\s+(?:my|the)\s+(?:tutor|teacher)\W*$
            | ^(?:我[想要]|帮我|请)+(?:找|问问?)(?:真人)?老师\W*$ | ^转人工""",
        ),
        (
            "profile",
            r"""\bwhat\s+do\s+(?:you|u)\s+(?:know|remember)\s+about\s+me\b
            | ^(?:show\s+)?my\s+profile\W*$
            | 你(?:记得|了解|知道)我(?:的)?(?:什么|哪些) | ^(?:查看)?我的档案""",
        ),
        (
            "link",
            r"""^[a-z2-9]{4}(?:-[a-z2-9]{4}){2}$ | \b(?:un)?link\s+my\s+(?:\w+\s+)?accounts?\b
            | (?:绑定|解绑).{0,10}(?:账号|qq)""",
        ),
        ("export", r"\b(?:export|download)\s+(?:all\s+)?my\s+data\b | 导出我的.{0,2}数据"),
        (
            "forget",
            r"""\b(?:delete|erase)\s+(?:all\s+)?my\s+data\b | ^forget\s+(?:about\s+)?me\W*$
            | (?:删除|清除)我的(?:全部|所有)?数据 | ^请?忘[记了掉]我\W*$""",
        ),
        (
            "pause",
            r"^(?:please\s+)?pause\b.{0,15}\bplans?\b | ^(?:请|帮我|我想|我要)*暂停.{0,6}计划",
        ),
        (
            "resume",
            r"""^(?:please\s+)?(?:resume|unpause)\b.{0,15}\bplans?\b
            | (?:恢复|继续)我?的?(?:学习)?计划""",
        ),
        (
            "amend",
            r"""\b(?:change|adjust|edit|update|lighten)\s+my\s+(?:\w+\s+)?plan\b
            | (?:修改|调整|改一?下)(?:一下)?我?的?(?:学习|复习)?计划 | 把.{0,6}计划改""",
        ),
        (
            "show_plan",
            r"""\b(?:export|download)\s+my\s+(?:\w+\s+)?plan\b | \bmy\s+(?:full|whole)\s+plan\b
            | (?:导出|下载).{0,6}计划 | ^.{0,4}完整的?计划""",
        ),
        (
            "progress",
            r"""^(?:(?:show|see|what['’]?s|how['’]?s)\s+(?:me\s+)?)?my\s+(?:progress|streak)\b
            | ^how\s+am\s+i\s+doing\b | ^(?:看看?|查看)?我的(?:学习)?进度""",
        ),
        (
            "mark",
            r"""^(?:please\s+|can\s+you\s+)?(?:mark|grade|score)\s+(?:my|this)\b
            | ^(?:请|帮我|给我)*(?:批改|[给帮].{0,8}打个?分)""",
        ),
        (
            "prepare",
            r"^(?:please\s+)?prepare\s+an?\s+(?:lesson|worksheet|report)\b | ^(?:请|帮我)*备课",
        ),
        (
            "class",
            r"^how(?:['’]s|\s+is)\s+(?:my|the)\s+class\s+doing | ^(?:看看?|查看)?班级(?:情况|进度)",
        ),
        (
            "reminders",
            r"""\b(?:change|move)\s+(?:my\s+|the\s+)?.{0,25}\breminder\b
            | 修改.{0,12}提醒 | 提醒.{0,3}改[到成为]
            | \b(?:list|show|see|cancel|delete|remove|stop|what|which)\b.{0,25}\breminders?\b
            | ^my\s+reminders | \b(?:stop|cancel)\s+(?:my|the)\s+(?:study\s+)?plan\b
            | (?:取消|删除|删掉|查看|显示|列出|哪些|什么|所有).{0,12}提醒 | ^我的提醒
            | (?:停止|取消|停掉).{0,6}计划""",
        ),
        (
            "remind",
            r"""\bremind\s+me\b(?!\s+(?:what|how|why|who|which|of\s+the)\b) | \ba\s+reminder\b
            | \b(?:set|add|create)\s+(?:an?\s+)?(?:alarm|reminder) | \bwake\s+me\b
            | 提醒(?:一下)?我 | 叫我起床 | (?:设|定|加|建).{0,14}(?:提醒|闹钟)""",
        ),
        (
            "today",
            r"""\bwhat\b.{0,20}\b(?:i|my)\b.{0,15}\b(?:do|study|plan|tasks?)\b.{0,8}\btoday\W*$
            | \btoday['’]?s\s+(?:tasks?|plan)\b
            | \b(?:show|see)\s+(?:me\s+)?my\s+(?:study\s+)?plan\b
            | 今天.{0,5}(?:学什么|学啥|做什么|任务|复习什么)
            | 今日任务 | (?:看看?|查看)我的.{0,2}计划""",
        ),
        (
            "plan",
            r"""\b(?:study|studying|revision|review|learning|prep)\s+(?:plan|schedule|timetable)\b
            | \b(?:make|create|build|give|need|want|draft|like)\b.{0,20}(?<!lesson\s)(?<!essay\s)
                (?<!floor\s)(?<!business\s)\b(?:plan|timetable)\b(?!\s+for\s+(?:my|an|the)\s+essay)
            | ^plan\b | \b(?:help\s+me|can\s+you|please)\s+plan\b(?!\s+(?:my|an|the)\s+essay)
            | \b(?:learn|study|revise|prepare|exam|test)\b[^?]*\b(?:minutes?|mins?|hours?)\s+
                (?:a|per|each|every)\s+day\b[^?]*$
            | \bi\s+(?:want|need|would\s+like)\s+to\s+(?:learn|master)\b.{1,40}\bin\s+\w+\s+
                (?:weeks?|months?)\b
            | (?:学习|复习|备考|冲刺)的?(?:计划|规划|安排|时间表)
            | (?:帮我|给我|替我|我想|我要|请).{0,4}(?:制定|制订|规划|安排|[做定排出列].{0,14}计划)
            | ^(?:制定|制订).{0,20}计划
            | ^(?!.*(?:多少|几))(?=.*(?:考试|高考|中考|期末|期中|复习|想学))
                (?=.*每天.{0,8}(?:分钟|小时))""",
        ),
        (
            "comfort",
            rf"""\bi(?:['’]?m|\s+am|\s+feel|\s+felt|\s+get|['’]ve\s+been|\s+keep)\b[^.?!]{{0,20}}
                \b(?:{_FEELINGS})\b
            | ^(?:so|really|feeling)\s+(?:\w+\s+)?(?:{_FEELINGS})\b | \bis\s+killing\s+me\b
            | \bi\s+(?:can['’]?t\s+(?:cope|sleep|do\s+this|take\s+it)
                |hate\s+(?:myself|school|my\s+life)
                |(?:want\s+to\s+)?give\s+up|have\s+no\s+friends|failed\s+(?:my|the))\b
            | 压力(?:好|很|太|山|有点|特别)大
            | (?:我|好|很|太|有点|特别)(?:焦虑|难过|难受|紧张|害怕|伤心|孤独|烦|累(?!计|加|积))
            | [累烦]死 | 崩溃 | 想哭 | 考砸 | 睡不着
            | 不想(?:学|上学) | 学不(?:下|进)去 | 心情(?:不好|很差) | 不开心""",
        ),
        (
            "help",
            r"""^(?:help|帮助|怎么用|what\s+can\s+you\s+do
                |你(?:能|会|可以)(?:做|干)些?(?:什么|啥))\W*$""",
        ),
        ("chat", r"^(?:tell\s+me\s+a\s+joke|讲个笑话)\W*$ | ^[\W\d]{0,3}$"),
    )
]
# Which flow serves a planning message that no rule knew. The first that fits decides.
_PLANNING = [
    (flow, re.compile(pattern, re.I | re.X))
    for flow, pattern in (
        (
            "reminders",
            r"""^(?:please\s+)?(?:cancel|delete|remove|clear|turn\s+off|snooze|move|change|push)\b
                (?!.*\b(?:plan|schedule|timetable)\b)
            | ^(?:what|which|show|list|read|how\s+many|did\s+i|do\s+i|is|was)\b
                .*\b(?:alarms?|remind\w*|remember|forget)\b
            | (?:取消|删|关|显示|查看|几个|哪些|啥|有).{0,8}(?:闹[钟铃]|提醒)
            | (?:闹[钟铃]|提醒).{0,4}(?:取消|删|关|改|推迟)""",
        ),
        (
            "today",
            r"""^(?:what|anything|do\s+i|show)\w*\b.*\b(?:today|tasks|due|to.do|calendar)\b
            | 今天.{0,6}(?:啥|什么|任务) | (?:看|有什么|有啥).{0,3}(?:待办|安排|日程)""",
        ),
        (
            "remind",
            r"""\b(?:remind\w*|alarm|timer|forget|remember|wake)\b
            | \b(?:ping|nudge|notify|alert|buzz|text|message|call)\s+me\b | \btell\s+me\s+to\b
            | 提醒|闹[钟铃]|[叫喊催戳醒]我|通知我|记得|别.{0,2}忘|记一下|计时""",
        ),
        ("plan", r"\b(?:plan|schedule|timetable|routine)\b | 计划|规划|安排|时间表"),
        (
            "remind",
            r"""\d\s*[ap]m\b | \d:\d\d | \bat\s+\d | \bin\s+\w+\s+(?:min|hour) | to.do|calendar
            | [\d两三四五六七八九十]点 | (?:分钟|小时)后 | 日程""",
        ),
    )
]


def is_question(text: str) -> bool:
    return _QUESTION.search(text) is not None


def by_rule(text: str) -> Route | None:
    """The route of what is plainly a message of its own: a command, a known phrase, a question."""
    return _ruled(text) or (_classified(text)[0] if is_question(text) else None)


def locally(text: str) -> tuple[Route, bool]:
    """The best route without a model, and whether it is sure enough to ask none."""
    found = _ruled(text)
    return (found, True) if found else _classified(text)


async def route(text: str, models: Models) -> Route:
    found, sure = locally(text)
    if sure or not models.has("fast"):
        return found
    system = f"{models.instructions('route')}\n{asking.in_a_field(models)}"
    messages = [("system", system), ("user", text)]
    if guess := await models.structured("fast", messages, _Sorted, seconds=6):
        flow = "crisis" if guess.danger else _flow(guess.intent, found.text)
        return _route(flow, "model", found.text)
    return found


def _ruled(text: str) -> Route | None:
    command, rest = split_command(text)
    if in_danger(text):
        return _route("crisis", "rule", rest)
    if command:
        known = command in ALIASES
        return _route(command if known else "unknown", "command", rest if known else command)
    if small_talk.kind(rest):
        return _route("chat", "rule", rest)
    for flow, pattern in _RULES:
        if pattern.search(rest):
            doubted = flow in _ALSO_IN_SCHOOLWORK and classify(rest)["academic"] >= _OVERRULES
            return None if doubted else _route(flow, "rule", rest)
    return None


def _classified(text: str) -> tuple[Route, bool]:
    text = split_command(text)[1]
    chances = classify(text)
    intent = max(chances, key=lambda each: chances[each])
    sure = chances[intent] >= SURE
    if not sure:
        # Answering small talk as a question costs less than brushing a question off.
        leans = intent == "academic" or (intent == "other" and chances["academic"] >= 0.3)
        if (leans and is_question(text)) or _is_coursework(text, intent):
            intent, sure = "academic", True
    return _route(_flow(intent, text), "classifier", text), sure


def _is_coursework(text: str, likeliest: Intent) -> bool:
    if is_attempt(text) or wants(text) or is_vague(text):
        return True
    return likeliest in ("academic", "other") and (is_problem(text) or is_follow_up(text))


def _flow(intent: Intent, text: str) -> str:
    if intent != "planning":
        return _FLOWS[intent]
    return next((flow for flow, pattern in _PLANNING if pattern.search(text)), "plan")


def _route(flow: str, tier: Tier, text: str) -> Route:
    return Route(_INTENTS.get(flow, "other"), tier, flow, text)
