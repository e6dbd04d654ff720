"""The options of a multiple-choice problem, and which of them a text points at."""

import re

_LABEL = re.compile(r"(?<![A-Za-z])\(?([A-H])[).、:] ?")
# Not the article, a point, or a letter in a formula.
_LETTER = re.compile(
    r"(?<![A-Za-z\d°_^=+*/点∠-])(?<![=+*/点-] )(?<![Pp]oint )"
    r"(?!A (?!(?:is|and|or|nor|first)\b)[a-z\d])([A-H])(?![A-Za-z\d_'(]| ?[=+*/^点-])"
)
_CALLED = re.compile(r"(?i:option|choice|选项) ?\(?([A-Ha-h1-8])(?![A-Za-z\d])|([A-H]) ?选?项")
_PLACES = {
    word: place
    for place, words in enumerate(
        ["first 1st 一 1", "second 2nd 二 2", "third 3rd 三 3", "fourth 4th 四 4", "fifth 5th 五 5"]
    )
    for word in words.split()
} | {"last": -1, "final": -1, "最后一": -1}
_ORDINAL = "|".join(word for word in _PLACES if word.isascii() and len(word) > 1)
_ORDINALS = rf"(?:{_ORDINAL})(?:(?:,| and| or)(?: the)? (?:{_ORDINAL})){{0,4}}"
_BY_PLACE = re.compile(
    rf"\b{_ORDINALS} (?:(?:one|option|choice)s?\b|(?:is|are) (?:right|correct|true))"
    rf"|(?:option|choice|answer|pick|choose)(?: is)? the {_ORDINALS}(?=[.,!]|$)"
    r"|(?:第 ?[一二三四五1-5] ?|最后一)(?:个?选项|项|个(?=[是就才对正和吧]|\W|$))",
    re.I,
)


def listed(problem: str) -> tuple[str, dict[str, str]]:
    """The problem's stem, and what each letter stands for."""
    labels: list[re.Match[str]] = []
    for label in _LABEL.finditer(problem):
        if label[1] == "A" and len(labels) < 3:
            labels = [label]
        elif labels and ord(label[1]) == ord(labels[-1][1]) + 1:
            labels.append(label)
    if len(labels) < 2:
        return problem, {}
    ends = [*(label.start() for label in labels[1:]), len(problem)]
    return problem[: labels[0].start()], {
        label[1]: problem[label.end() : end].strip().partition("\n")[0].strip(" .。;")
        for label, end in zip(labels, ends, strict=True)
    }


def named(text: str, stem: str, every: str) -> set[str]:
    """The options that a text names by letter or by place."""
    found = set(_LETTER.findall(text)) - set(re.findall(r"[A-H](?![a-z]| [a-z\d]+ )", stem))
    called = ["".join(groups) for groups in _CALLED.findall(text)]
    found |= {name.upper() for name in called}
    for phrase in [*called, *_BY_PLACE.findall(text)]:
        for word in re.findall(rf"{_ORDINAL}|最后一|[一二三四五1-5]", phrase.lower()):
            found |= set(every[_PLACES[word] :][:1])
    return found & set(every)
