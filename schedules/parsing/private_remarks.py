"""Tells the name of a subject from a remark about the student's life, which tutors must not see."""

from schedules.parsing.typed_text import rx

SCHOOL_SUBJECT = "语文|数学|英语|物理|化学|生物|历史|地理|政治"
KNOWN = (
    r"\b(?:maths?|mathematics|algebra|geometry|calculus|trig(?:onometry)?|stat(?:istic)?s"
    r"|probability|physics|mechanics|optics|chem(?:istry)?|bio(?:logy)?|science|history|geography"
    r"|economics|politics|psychology|sociology|philosophy|literature|law|english|chinese|french"
    r"|spanish|german|japanese|python|java|programming|ielts|toefl)\b"
    rf"|{SCHOOL_SUBJECT}|微积分|高数|线性代数|线代|代数|几何|概率论?|力学|光学|心理学|编程|日语|雅思|托福"
)
# Words that are common in the names of topics, and rare in conversation.
_ACADEMIC = (
    rf"{KNOWN}|(?:ics|ology|graphy|metry|nomy)\b|\b(?:theor(?:y|ems?)|equations?|functions?|series"
    r"|analysis|systems?|structures?|methods?|studies|learning|inference|algorithms?|reactions?"
    r"|grammar|vocab(?:ulary)?|writing|reading|listening|speaking|design|war|revolution|motion"
    r"|numbers?|chapters?|units?|rules?|laws|energy|waves|fields|integra\w+|derivatives?|cells?"
    r"|latin|greek|italian|arabic|mandarin|art|music|drama|computing|business|accounting"
    r"|engineering|fractions|vectors|matrices|electricity|poetry|re|pe|ict|dt)\b"
    r"|(?<![上休退转辍逃厌同])学\Z|[论法史式理数程语词文]\Z|函数|方程|结构|系统|分析|阅读|听力|写作|反应|运动|定律|数列|曲线|向量|[文理]综|技术|科学|音乐|美术"
)
_PERSONAL = (
    r"\b(?:my|me|he|she|his|her|they|parents?|mum|mom|mother|dad|father|step\w{3,6}|sisters?"
    r"|brothers?|grand(?:ma|pa|ad|mother|father)|family|home|homeless|(?:boy|girl)?friends?|teachers?"
    r"|divorc\w+|died|dying|death|funeral|grie[fv]\w*|sick|ill|illness|unwell|hospital\w*|surgery"
    r"|cancer|chemo|therap\w+|counsell?\w+|doctor|medication|meds|diagnos\w+|adhd|autis\w+|ocd|ptsd"
    r"|dyslexi\w+|bipolar|disorders?|anorexi\w+|bulimi\w+|diabet\w+|epilep\w+|migraines?|insomnia"
    r"|sleep\w*|(?<!great\s)depress\w+|anxiety|panic|suicid\w+|self-?harm\w*|pregnan\w+|bull[yi]\w*"
    r"|abus\w+|dumped|break-?up|broke|lonely|sad|upset|unhappy|cry(?:ing)?|exhausted|overwhelmed"
    r"|burn(?:t|ed)? out|feel\w*|lately|recently|failed|failing|hate|gay|lesbian|trans|evicted"
    r"|drunk|drinking|addict\w*|mental health|troubles?|issues|money)\b"
    r"|爸|妈|父[母亲]|家[里人长庭暴]|爷爷|奶奶|外[公婆]|姥|[哥姐弟妹]|朋友|同学|室友|离婚|吵架|去世|过世|分手|失恋"
    r"|失眠|睡|抑郁|焦虑|压力[大好很太]|心情|情绪|[生有得看]病|[病症癌]\Z|住院|医院|手术|吃药|确诊|怀孕|霸凌|欺负|孤立"
    r"|自[残杀卑闭]|难[过受]|崩溃|哭|害怕|头[疼痛]|考砸|挂科|厌学|休学|失业|没钱|最近|总是|一直|经常|老是"
    r"|被(?![动积子])|骚扰"
)
_SENTENCE = r"\b(?:i|i'm|im|i've|we|our|have|has|had|got|been|am|is|are|was|were)\b|[我被了]"
_STUDY = (
    r"\b(?:plan|study|studying|learn|revis\w+|review|prep\w*|practi[sc]e|master|cover\w*|subjects?"
    r"|topics?|timetable|schedule|improve|(?:catch|brush) up|(?:bad|weak|better) (?:at|in)"
    r"|(?:help|struggl\w+) with)\b"
    r"|计划|规划|复习|学[习会完好]|[想要自]学|备考|掌握|提高|科目|背|冲刺"
)


def is_personal(name: str) -> bool:
    """Whether folded words speak of family, health or feelings. "Family law" does not."""
    field = rx(r"[a-z]+\s(?:law|biology|psychology|science|studies)").fullmatch(name)
    return not field and bool(rx(_PERSONAL).search(name))


def confides(clause: str) -> bool:
    """Whether a clause is personal, ignoring "me" and "my" as in "help me plan my revision"."""
    return is_personal(rx(r"\b(?:me|my|family law|\w+ (?:biology|psychology))\b").sub("", clause))


def is_academic(name: str) -> bool:
    return bool(rx(_ACADEMIC).search(name))


def asks_to_study(clause: str) -> bool:
    return bool(rx(_STUDY).search(clause))


def is_plain_name(name: str, clause: str, *, first: bool) -> bool:
    """Whether words can be a subject though their clause does not ask to study them."""
    if rx(KNOWN).fullmatch(name):
        return True
    around = clause.replace(name, "")
    if rx(_SENTENCE).search(around) or rx(r"\bmy\b").search(around) or confides(clause):
        return False
    if rx(r"\A(?:\w+ed|been|being|getting|lost)\b|\b(?:has|had|got|were)\b|了").search(name):
        return bool(rx(_ACADEMIC).search(name))  # "applied maths", but not "expelled"
    brief = len(name.split()) <= 2 if name.isascii() else len(name) <= 4
    return first or brief or bool(rx(_ACADEMIC).search(name))
