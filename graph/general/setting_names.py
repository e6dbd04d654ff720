"""The pattern that parses the words after /settings, in English and Chinese."""

import re

SETTING = re.compile(
    r"(?P<group>class|班级|全班)?\s*"
    r"(?:(?P<zone>time\s?zone|zone|时区)|(?P<time>time|时间)|(?P<language>language|语言)"
    r"|(?P<private>private|私聊|私信)|(?P<quiet>quiet(?:\s?hours)?|免打扰(?:时间|时段)?|勿扰)"
    r"|(?P<limit>(?:daily\s?)?limit|(?:每[日天])?(?:学习)?(?:上限|限额))"
    r"|(?P<policy>policy|answers|辅导方式|策略)|(?P<messages>messages|群消息)"
    r"|(?P<helplines>help\s?lines?|求助热线|求助电话|热线))"
    r"[\s:：=]*(?P<value>.*)",
    re.I | re.S,
)
