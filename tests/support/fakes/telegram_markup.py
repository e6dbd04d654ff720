"""How Telegram reads the text of a message: its HTML, and the entities it finds unasked."""

import html
import re

TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre"}
TAGS |= {"blockquote", "tg-spoiler"}
RICH_TAGS = TAGS | {"p", "tg-math", "tg-math-block"}
MENTION = re.compile(r"(?<![A-Za-z0-9_])@[A-Za-z0-9_]{2,32}")
COMMAND = re.compile(r"(?<![\w/<>])/[A-Za-z0-9_]{1,64}(@[A-Za-z0-9_]{3,32})?(?![\w/<>])")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def parse_html(source, tags=TAGS):
    """Return the text and its spans as (tag, start, end, href), or raise ValueError."""
    text, spans, opened = "", [], []
    for piece in re.split(r"(<[^<>]*>)", source):
        tag = re.fullmatch(r'<(/?)([a-z-]+)(?: (?:href="([^"]*)"|class="[^"]*"))?>', piece)
        if "<" not in piece:
            text += re.sub(r"&(lt|gt|amp|quot|#x?\w+);", lambda m: html.unescape(m[0]), piece)
        elif not tag or tag[2] not in tags:
            raise ValueError(f"Unsupported start tag {piece[:20]!r}")
        elif not tag[1]:
            opened.append((tag[2], len(text), html.unescape(tag[3] or "")))
        elif opened and opened[-1][0] == tag[2]:
            name, start, href = opened.pop()
            spans.append((name, start, len(text), href))
        else:
            raise ValueError(f"Unmatched end tag {piece}")
    if opened:
        raise ValueError(f"Can't find end tag corresponding to start tag {opened[-1][0]}")
    return text, spans


def live_usernames(text, spans):
    """The @usernames that notify their owners: all but those within code."""
    code = [(start, end) for tag, start, end, _ in spans if tag in ("code", "pre")]
    return [
        found[0][1:].lower()
        for found in MENTION.finditer(text)
        if not any(start <= found.start() < end for start, end in code)
    ]


def entities(text):
    """The entities that Telegram adds to what a person types."""
    found = [("bot_command", match) for match in COMMAND.finditer(text)]
    found += [("mention", match) for match in MENTION.finditer(text)]
    return [
        {"type": kind, "offset": units(text[: match.start()]), "length": units(match[0])}
        for kind, match in sorted(found, key=lambda pair: pair[1].start())
    ]
