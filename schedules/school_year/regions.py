"""Whose public holidays a class keeps. A region is a code such as `CN` or `GB-SCT`."""

from functools import cache
from importlib.resources import files
from itertools import chain

# Zones that say more than their country. England has most of the United Kingdom's schools.
_OF_ZONE = {
    "Europe/London": "GB-ENG",
    "Australia/Sydney": "AU-NSW",
    "Australia/Melbourne": "AU-VIC",
    "Australia/Brisbane": "AU-QLD",
    "Australia/Adelaide": "AU-SA",
    "Australia/Perth": "AU-WA",
    "Australia/Hobart": "AU-TAS",
    "Australia/Darwin": "AU-NT",
}
_CHINESE = {
    "CN": "中国大陆",
    "HK": "香港",
    "MO": "澳门",
    "TW": "台湾",
    "SG": "新加坡",
    "MY": "马来西亚",
    "JP": "日本",
    "US": "美国",
    "CA": "加拿大",
    "AU": "澳大利亚",
    "GB": "英国",
    "GB-ENG": "英格兰",
    "GB-SCT": "苏格兰",
    "GB-WLS": "威尔士",
    "GB-NIR": "北爱尔兰",
}
_ALSO = {"中国": "CN", "uk": "GB", "united kingdom": "GB", "britain": "GB", "usa": "US"}


@cache
def region_of_zone(zone: str) -> str:
    """The region that a time zone lies in, or "" for UTC and where no holidays are known."""
    found = {row[2]: row[0] for row in _table("zone.tab", "\t")} | _OF_ZONE
    # An old name, such as Asia/Calcutta, is a link to the present one.
    links = {row[2]: row[1] for row in _table("tzdata.zi", " ") if row[0] == "L"}
    region = found.get(zone) or found.get(links.get(zone, ""), "")
    return region if region[:2] in countries() else ""


def find_region(words: str) -> str | None:
    """The region for a code or a name, such as `gb-sct`, `Scotland` or `香港`."""
    wanted = " ".join(words.split()).casefold()
    if wanted in _ALSO:
        return _ALSO[wanted]
    for names in chain((_CHINESE, countries()), map(parts_of, countries())):
        for code, name in names.items():
            if wanted in (code.casefold(), name.casefold()):
                return code
    return None


def region_name(region: str, language: str) -> str:
    if language == "zh" and region in _CHINESE:
        return _CHINESE[region]
    return countries().get(region) or parts_of(region[:2]).get(region, region)


@cache
def countries() -> dict[str, str]:
    """The English name, by code, of each country whose holidays are known."""
    from holidays.registry import COUNTRIES

    known = {names[1] for names in COUNTRIES.values()}
    return {code: name for code, name in _table("iso3166.tab", "\t") if code in known}


@cache
def parts_of(country: str) -> dict[str, str]:
    """The name, by code, of each of a country's states or provinces that has its own holidays."""
    import holidays

    aliases = holidays.country_holidays(country).get_subdivision_aliases()
    return {f"{country}-{code}": next(iter(names), code) for code, names in aliases.items()}


def _table(name: str, separator: str) -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / name).read_text("utf-8").splitlines()
    return [line.split(separator) for line in lines if line and not line.startswith("#")]
