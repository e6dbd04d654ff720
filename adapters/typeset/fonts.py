"""Which of the machine's fonts to set text in."""

import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typst

# Best first. Linux, then macOS, then Windows.
_CHINESE = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN"),
    *("Noto Serif CJK SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("PingFang SC", "Hiragino Sans GB", "Heiti SC", "Songti SC", "Arial Unicode MS"),
    *("Microsoft YaHei", "DengXian", "SimHei", "SimSun"),
)


@cache
def installed() -> "typst.Fonts":
    """Typst's own fonts, and those in the system's and the user's font folders."""
    import typst

    return typst.Fonts()


def chinese() -> str:
    """The family to set Chinese in, or "" if there is none."""
    families = set(installed().families())
    return next((family for family in _CHINESE if family in families), "")


def font_problem() -> str:
    """One sentence on how to get a Chinese font, or "" if there is one."""
    if chinese():
        return ""
    remedy = {
        "win32": 'add "Chinese (Simplified) Supplemental Fonts" under Optional features',
        "darwin": "download PingFang SC in Font Book",
    }.get(sys.platform, "install Noto Sans CJK (on Debian or Ubuntu, `apt install fonts-noto-cjk`)")
    return f"No Chinese font was found, so Chinese maths is sent as text: {remedy}, then restart."
