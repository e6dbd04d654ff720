"""Spells a label in plain characters. Models write LaTeX from habit, and none of it is run."""

import re
import unicodedata

_SIGNS = {
    **{"circ": "°", "degree": "°", "angle": "∠", "triangle": "△", "sqrt": "√", "prime": "′"},
    **{"times": "×", "cdot": "·", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "infty": "∞"},
    **{"perp": "⊥", "parallel": "∥", "lambda": "λ", "sin": "sin", "cos": "cos", "tan": "tan"},
}


def spelled(label: str) -> str:
    label = "".join(each for each in label if unicodedata.category(each)[0] != "C")
    label = re.sub(
        r"(?<!\d)[¼-¾⅐-⅞]", lambda m: unicodedata.normalize("NFKC", m[0]).replace("⁄", "/"), label
    )
    label = re.sub(r"\$([^$]+)\$(?!\d)", r"\1", unicodedata.normalize("NFC", label))
    label = re.sub(r"\\(?:text|mathrm|vec)\{([^{}]*)\}", r"\1", label)
    label = re.sub(r"\\([A-Za-z]+)", _sign, re.sub(r"\\[ ,]", " ", label))
    label = re.sub(r"\*?sqrt", "√", label)
    label = re.sub(r"√[({]([\w.]+)[)}]", r"√\1", label)
    label = re.sub(r"√\{([^{}]+)\}", r"√(\1)", label)
    label = re.sub(r"\\d?frac\{([\w√.]+)\}\{([\w√.]+)\}", r"\1/\2", label)
    label = re.sub(r"(?<![A-Za-z])pi\b", "π", label)
    return re.sub(r"\^°|\^\{°\}", "°", label).replace("<=", "≤").replace(">=", "≥").strip()


def _sign(command: re.Match[str]) -> str:
    name = command[1]
    try:
        case = "CAPITAL" if name[0].isupper() else "SMALL"
        return _SIGNS.get(name) or unicodedata.lookup(f"GREEK {case} LETTER {name}")
    except KeyError:
        return command[0]
