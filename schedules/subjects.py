"""Finds the names of subjects in what is left of a sentence once its limits are read."""

from schedules.clock import find_clocks, find_periods
from schedules.constraints import EXAM
from schedules.remarks import (
    KNOWN,
    SCHOOL_SUBJECT,
    asks_to_study,
    confides,
    is_personal,
    is_plain_name,
)
from schedules.words import GAP, Sheet, fold, peel, rx

_PLAN = (
    r"\A /\w+|\b(?:(?:study|revision|review|learning|prep|practice) )?"
    r"(?:plan|schedule|timetable|roadmap)\b"
    r"|的?(?:复习|学习|备考|冲刺|训练)?(?:计划表?|规划|时间表)"
)
_SEASON = (
    r"\b(?:by|until|till?|before|over|during|this|next)\s(?:the\s)?"
    r"(?:summer|winter|easter|christmas|half[\s-]term|holidays?)(?:\s(?:holidays?|break))?\b"
    r"|[寒暑]假(?!作业)(?:期间|里)?"
)
_EN_FILLER = (
    "hi|hey|hello|please|pls|plz|thanks|thank you|ok|okay|so|can|could|would|will|you|u|i|i'm|im"
    "|i'd|i've|i'll|we|me|my|our|am|is|are|it|it's|its|be|have|has|got|need|needs|want|wanna|like"
    "|help|make|create|build|give|get|draw up|set up|put together|write|do|to|for|on|in|at|by|of"
    "|with|about|abt|around|over|within|before|until|till?|from|a|an|the|some|both|and|but|also|then"
    "|only|just|study|studying|learn|revise|revising|review|prepare|preparing|prep|practi[sc]e"
    "|master|cover|covering|finish|pass|ready|spend|spare|manage|have time|free|available|next|up"
    "|coming|upcoming|start|starting|begin|beginning|onwards|left|max|most|new|good|maybe|roughly|there's|which|that|how"
    "|should|what|trying|going|really|improve|better|catch up|brush up|every|each|day|days"
    "|big|revision|doing|taking"
    r"|(?:bad|terrible|weak|behind|struggling|struggle|stuck)(?= (?:at|in|with|on)\b)"
)
_OPENERS = (
    rf"(?:{_EN_FILLER})(?![a-z'+#-])(?:(?<!\ba)|(?! levels?\b))"
    r"|(?:安排|复习|学习?|准备|制定)下(?![个周月学册])"
    r"|你好|老师|请你?|麻烦你?|能不能|可不可以|可以|能(?![量源])|帮[我忙]?|给我|[为替]我|我们?的?|你"
    r"|想要?|需要|要|打算|希望|准备|制[定订作]|安排|生成|设计(?=一?[个份])|[做定来写列出排](?=一?[个份下]|\Z)"
    r"|一?[个份](?!人)|一下|关于|针对|复习|学[习会完好]?(?![术前])|自学|备考|掌握|提高|搞定|背完?|冲刺"
    r"|还[有剩]|距离?|离(?!散)|大概|大约|最多|只[有能]?|[之以]?[前内](?![端燃])|就要?|[在从到用的是把]|有(?![机限])"
    r"|参加|为期|[下这本]个?[周月]的|科目是?|主要是?|包括|开始|起(?!源)|以及|[和与跟]"
)
_CLOSERS = (
    rf"(?<![a-z'])(?:{_EN_FILLER.replace('|i|', '|').replace('|a|', '|')}|date|time|now|soon)"
    r"|\s(?:a(?<!vitamin\sa)|(?<=and\s)i)"
    r"|谢谢|左右|时间|复习|(?<!机器)(?<!深度)(?<!强化)学习|学完|一下|还[有剩]|[之以]前|[两三四几]门课?|怎么"
    r"|不太?好|(?:很|比较|太|有点)[差弱]|可以|就?要|[的吗吧呢啊了在是有]"
)
_TALK = (
    r"\b(?:i|i'm|im|you|we|is|are|was|am|it|it's|not|no|don'?t|can'?t|too|very|because|if|when"
    r"|this|that|them|things?|stuff|everything|anything|something|week|month|year|harder|easier)\b"
    r"|\b(?:stressed|worried|anxious|nervous|scared|tired|busy|lost|behind|panicking|confused)\b"
    r"|\A(?:breaks?|rest|changes?|fun|problems?|worries|way|detail|variety|油|休息|任务|内容)\Z"
    r"|[我你他她很太不没]|怎么|什么|这|那|[下本]个?[周月]|比较|有点|[焦担][虑心]"
)
_LIST = rf"[^,;:。!?\n、/&{GAP}]+"
_AND = (
    r"\b(?:and|plus|as well as)\b|\s\+\s|(?<![a-z+])\+|\.(?![a-z\d])|以及|还有"
    r"|(?<![饱求中共])和|[跟及]|与(?!数理)|(?<=[^\x00-\x7f])\s(?=[^\x00-\x7f])"
)
_BREAK = (
    r"[,;。!?\n()]|\.(?![a-z\d])|\s-\s"
    r"|\b(?:because|cos|since|so|but|(?:al)?though|due to|despite)\b"
    r"|\b(?:and|as|while|after|when|with)(?=\s(?:i|i'm|my)\b)|因为|由于|所以|但是|不过|虽然"
    r"|\band(?=\s(?:need|want|would|can|please)\b)|\s(?=我)|(?=帮我|[想要](?:学|复习))"
)
_LONGEST = 60


def subjects_in(sheet: Sheet) -> tuple[str, ...]:
    """The subjects of a plan request whose dates and minutes are crossed out."""
    for clock in find_clocks(sheet):
        if not clock.weak:
            sheet.cross(clock.start, clock.end)
    for period in find_periods(sheet):
        sheet.cross(period.start, period.end)
    sheet.take(_PLAN)
    sheet.take(EXAM)
    sheet.take(_SEASON)
    sheet.take(r"\bremind me\b|提醒我?")
    left = "".join(
        GAP if seen == GAP else char for char, seen in zip(sheet.typed, sheet.text, strict=True)
    )
    cuts = [0, *(at for match in sheet.find(_BREAK) for at in match.span()), len(left)]
    names: dict[str, str] = {}
    for start, stop in zip(cuts[::2], cuts[1::2], strict=True):
        clause = fold(sheet.typed[start:stop])
        asked = asks_to_study(clause) or rx(EXAM).search(clause)
        for name in split_subjects(left[start:stop]):
            plain = is_plain_name(fold(name), clause, first=not names)
            if plain or (asked and not confides(clause)):
                names.setdefault(fold(name), name)
    if not names:  # "我最近失眠想复习数学" has its subject inside the remark
        names = {match[0]: left[match.start() : match.end()] for match in sheet.find(KNOWN)}
    return tuple(names.values())


def split_subjects(text: str) -> tuple[str, ...]:
    """The names in a list such as "calculus, optics and waves", as typed and without repeats."""
    sheet = Sheet(text)
    sheet.take(_AND)
    names: dict[str, str] = {}
    for match in sheet.find(_LIST):
        name = peel(text[match.start() : match.end()], _OPENERS, _CLOSERS)
        folded = fold(name)
        if (
            len(name) > _LONGEST
            or rx(_TALK).search(_without_numeral(folded))
            or is_personal(folded)
        ):
            continue
        if rx(f"(?:{SCHOOL_SUBJECT}){{3,9}}|(?:语文|数学|英语){{2}}").fullmatch(folded):
            for at in range(0, len(name), 2):
                names.setdefault(folded[at : at + 2], name[at : at + 2])
        elif any(char.isalpha() for char in name) and folded not in ("i", "a"):
            names.setdefault(folded, name)
    return tuple(names.values())


def _without_numeral(name: str) -> str:
    """The I of "Calculus I" and the 不 of 不等式 are no sign of conversation."""
    return rx(r"\si\Z|不等式|不定[积式]|太阳|吉他").sub("", name)
