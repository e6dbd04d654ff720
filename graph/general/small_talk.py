"""Recognises messages that are only small talk, such as "ok thx" and "哦哦懂了"."""

import re

_LONGEST = 60
# Each kind is also the locale key of its reply when there is no model. If a message has several
# kinds, the first listed wins.
_KINDS = {
    "go_ahead": r"""(?:(?:can|may)\ i\ ask(?:\ (?:you|u))?|i\ (?:have|got))
            \ (?:a\ (?:quick\ )?question|something|smth)
        | quick\ question | (?:are\ you|r\ u|you|u|anyone)\ (?:there|here)
        | 我?(?:想|能|可以|有)(?:请教|问)?你?一?[个些下]问题吗? | 在[吗不么]在? | 有人[吗么]""",
    "who_i_am": r"""who\ (?:are|r)\ (?:you|u) | what'?s\ (?:your|ur)\ name
        | (?:are|r)\ (?:you|u)\ (?:an?\ )?(?:real(?:\ person)?|human|(?:ro)?bot|ai|chat\ ?gpt)
        | 你是谁 | 你叫(?:什么|啥)(?:名字)? | 你是(?:不是)?(?:真?人|机器人|ai|人工智能)[吗么]?""",
    "not_much_help": r"""(?:you'?re|you\ are|ur|u\ r)\ (?:so\ )?(?:useless|dumb|stupid|no\ help)
        | (?:you|u)\ suck | bad\ bot | 你(?:[好真太很]|怎么这么)(?:笨|蠢|傻|没用|菜)""",
    "no_harm": r"sorry | sry | my\ bad | never\ ?mind | nvm | 对不起 | 抱歉 | 不好意思 | 发错",
    "goodbye": r"""(?:good)?bye+ | good\ ?night | gn | see\ (?:you|ya|u) | cya | gtg
        | 再见 | 拜拜 | 晚安 | 明天见 | 886""",
    "welcome": r"thanks? | thank\ (?:you|u) | thx | tysm | ty | cheers | 3q | [多感]?谢+ | 辛苦",
    "greeting": r"""hi+ | hello+ | hey+ | yo | sup | good\ (?:morning|afternoon|evening)
        | how\ (?:are|r)\ (?:you|u) | [你您]好吗? | (?:大家|老师|早上|下午|晚上)好
        | 嗨 | 哈喽 | 早安?""",
    "acknowledged": r"""ok(?:ay)? | k+ | oh+ | (?:i\ )?got\ it | i\ (?:see|get\ it|understand)
        | makes\ sense | cool | great | nice | lol | lmao | (?:ha){2,} | 666+ | [👍👌🙏😊😂]
        | 好[的吧滴嘞]? | 行 | 收到 | [嗯哦噢哈]+(?![?？]) | 我?(?:明白|懂|(?:知道|会)(?=[了啦]))
        | 原来如此""",
    "": r"so\ much | a\ lot | there | everyone | now | 老师 | [了啦呀啊你哟]",
}
_PIECE = re.compile(
    "|".join(f"(?P<{kind or '_'}>(?:{words})(?![a-z\\d]))" for kind, words in _KINDS.items()),
    re.I | re.X,
)


def kind(text: str) -> str:
    """The kind of small talk, or "" if the message says anything more."""
    if len(text) > _LONGEST:
        return ""
    text, found, at = text.replace("’", "'"), set(), 0
    while at < len(text):
        if piece := _PIECE.match(text, at):
            found.add(piece.lastgroup)
            at = piece.end()
        elif text[at].isalnum():
            return ""
        else:
            at += 1
    return next((name for name in _KINDS if name in found), "")
