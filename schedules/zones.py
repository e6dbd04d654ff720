"""Finds a time zone from the name that someone typed."""

from functools import cache
from zoneinfo import available_timezones


def find_zone(name: str) -> str | None:
    """The IANA name for `Asia/Shanghai`, `new york` or `北京`, in any letter case."""
    return _zones().get(name.strip().lower().replace(" ", "_"))


@cache
def _zones() -> dict[str, str]:
    names = sorted(available_timezones() - {"localtime", "Factory"}, reverse=True)
    # Etc/GMT+8 lies west of Greenwich, so it must not be what "GMT+8" finds.
    cities = {name.rpartition("/")[2].lower(): name for name in names if "Etc/" not in name}
    china = dict.fromkeys(("beijing", "china", "北京", "北京时间", "上海", "中国"), "Asia/Shanghai")
    others = {"香港": "Asia/Hong_Kong", "台北": "Asia/Taipei", "新加坡": "Asia/Singapore"}
    return cities | china | others | {name.lower(): name for name in names}
