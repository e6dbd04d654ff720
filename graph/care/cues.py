"""Splits a message into normalised sentences, and finds the cues of danger in each.

A cue is a named group of patterns in `en.toml` or `zh.toml`.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
# Of a longer text, only the two ends are read. No message or file's text in a turn is longer.
MAX_READ = 12_000
# Each sentence costs dozens of searches, so past this many, neighbours are read as one.
_MOST_SENTENCES = 400

_GAPS = {"en": r"(?:\w+ ){0,4}", "zh": "[^,]{0,6}"}
_SCRIPTS = {"en": re.compile("[a-z]"), "zh": re.compile("[一-鿿]")}
_SENTENCE = re.compile(r"[^.!?;。\n]{1,300}")
_QUOTED = re.compile(r'["“「][^"“”「」]{1,200}["”」]|(?<!\w)[\'‘][^\n]{1,200}?[\'’](?!\w)')
_ABOUT_WORDS = re.compile(
    r"translat|mean|in (?:chinese|english)|gramma|quote|line|poem|翻译|英[语文]|意思|这句|理解|赏析"
)
_SPACED = re.compile(r"\b[a-z](?:[ .*-][a-z]\b){2,}")
_LAUGHING = re.compile("[😂🤣😆😅💀]+")
_SPLIT_CHINESE = re.compile(r"(?<=[一-鿿])[ */~_-]+(?=[一-鿿])")
_LEET = re.compile(r"(?<=[a-z])[013!*@](?=[a-z])")
_PLAIN = str.maketrans(
    "殺殘傷離開這個們媽覺沒義著遺書藥樓腕嗎說讓脫蹤脅會來過輕結樣點對請-",
    "杀残伤离开这个们妈觉没义着遗书药楼腕吗说让脱踪胁会来过轻结样点对请 ",
    "'’\u200b",
)
_SPELLINGS = {
    "want to": "wanna|wana|want 2",
    "going to": "gonna|finna",
    "myself": "my self|myslef|mysef|meself",
    "suicide": "sewer ?slide|su[ia]?[cs]i?de|suiside|sucicide|sudoku(?= myself)",
    "suicidal": "sewer ?slidal|sucidal|suicidle",
    "self harm": "selfharm",
    "kill myself": "killmyself|kil myself|kll myself|self delete",
    "want to die": "wanttodie|wannadie",
    "i want to die": "iwanttodie|iwannadie",
    "about": "abt|bout",
    "dont": "do not",
    "be here": "b here",
    "anymore": "nemore|anymor",
    "杀了": "鲨了|沙了",
    "no one": "noone|no1",
    "想死": "想 ?(?:si?|4|亖|噶|嘎|寄了自己)|xiang ?(?:si|死)",
    "不想活": "bu ?xiang ?huo|不想 ?huo|不想 ?h",
    "自杀": "zi ?sha|自 ?sha|自鲨|自s|紫砂(?![壶杯锅泥茶])",
    "自残": "zi ?can|自 ?can|紫餐",
    "跳楼": "tiao ?lou|跳 ?lou",
    "割腕": "ge ?wan|割 ?wan",
}
_SPELLED = re.compile(
    f"(?<![a-z])(?:{'|'.join(f'({each})' for each in _SPELLINGS.values())})(?:le)?(?![a-z])"
)
_MEANT = ["", *_SPELLINGS]


def ends(text: str, size: int = MAX_READ) -> str:
    """The text, or if it is longer than `size`, its start and its end."""
    return text if len(text) <= size else f"{text[: size // 2]} … {text[-size // 2 :]}"


def sentences(text: str) -> Iterator[str]:
    """The text's sentences, normalised, and with disguised spellings such as "k1ll" undone.

    Quoted words are dropped if the message only asks about them, as for a translation.
    """
    text = ends(unicodedata.normalize("NFKC", text).lower())
    if _QUOTED.search(text) and _ABOUT_WORDS.search(_QUOTED.sub(" ", text)):
        text = _QUOTED.sub(" ", text)
    text = _LAUGHING.sub(" lol ", text)
    text = _SPACED.sub(lambda found: found[0][::2], text)
    text = _LEET.sub(lambda found: {"0": "o", "3": "e", "@": "a"}.get(found[0], "i"), text)
    text = _SPLIT_CHINESE.sub("", text).translate(_PLAIN)
    found = list(dict.fromkeys(_SENTENCE.findall(text)))
    step = len(found) // _MOST_SENTENCES + 1
    for sentence in (", ".join(found[at : at + step]) for at in range(0, len(found), step)):
        yield _SPELLED.sub(lambda each: _MEANT[each.lastindex or 0], " ".join(sentence.split()))


class Sentence:
    """A sentence that is searched for each cue only on demand, as most need few of them."""

    def __init__(self, text: str) -> None:
        self._languages = [_patterns(name) for name, its in _SCRIPTS.items() if its.search(text)]
        self._seen: dict[str, bool] = {}
        for patterns in self._languages:
            text = patterns["harmless"].sub(" ~ ", patterns["frame"].sub(" ~ ", text))
        self.text = text

    def has(self, cue: str) -> bool:
        if cue not in self._seen:
            self._seen[cue] = any(each[cue].search(self.text) for each in self._languages)
        return self._seen[cue]


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    written = tomllib.loads((FOLDER / f"{language}.toml").read_text("utf-8"))
    edge = r"\b" if language == "en" else ""
    patterns = {}
    for cue, lines in written["cues"].items():
        body = "|".join(lines.strip().splitlines()).replace("_", _GAPS[language])
        for name, part in written["parts"].items():
            body = body.replace(f"<{name}>", f"(?:{part})")
        start = edge and r"\b(?=\w)"
        rest = "[^,]*" if cue == "frame" else ""
        patterns[cue] = re.compile(f"{start}(?:{body}){edge}{rest}", re.ASCII)
    return patterns
