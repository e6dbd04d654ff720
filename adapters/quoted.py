"""Gathers other people's words that come with a message: quotations, forwards and share cards."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from adapters.messages import Attachment, Unread

# A model is shown no more of a quotation than this.
MAX_LENGTH = 2000
MAX_FORWARDED = 100
# How many forwards may be inside one another.
MAX_DEPTH = 3
MAX_PHOTOS = 4

_CARD_FIELDS = ("title", "nickname", "name", "desc", "content", "summary", "address")
_CARD_LINKS = ("qqdocurl", "jumpUrl", "jump_url", "url")
_MAX_FIELD = 400


@dataclass(slots=True)
class Quoted:
    """Kept apart from the sender's own text, since it can hold orders."""

    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    unread: tuple[Unread, ...] = ()
    _forwarded: int = 0

    def add(self, words: str) -> None:
        self.text = "\n".join(filter(None, (self.text, words.strip())))

    def miss(self, what: Unread) -> None:
        if what not in self.unread:
            self.unread += (what,)

    def add_forwarded(self, name: str, words: str, attachments: list[Attachment]) -> bool:
        """Take one message of a forward. False if there is no room for all of it."""
        self._forwarded += 1
        photos = [each for each in attachments if each.kind == "photo"]
        photos = photos[: max(MAX_PHOTOS - len(self.attachments), 0)]
        self.attachments += photos
        if words:
            self.add(f"{name}: {words}" if name else words)
        fits = len(self.text) <= MAX_LENGTH and self._forwarded <= MAX_FORWARDED
        if not fits or len(photos) < len(attachments):
            self.miss("forward_part")
        self.text = self.text[:MAX_LENGTH]
        return fits

    def add_card(self, fields: Mapping[str, object], caption: object = "") -> None:
        """Take what a QQ card shows, and its link. The page behind it is not opened."""
        shown = [fields.get(name) for name in _CARD_FIELDS]
        lines = [each for each in shown if isinstance(each, str) and each.strip()]
        if not lines and isinstance(caption, str) and caption.rpartition("]")[2].strip():
            lines = [caption]  # more than a bare label such as "[分享]"
        if not lines:
            self.miss("card")
            return
        links = (str(fields.get(name)) for name in _CARD_LINKS)
        lines += [link for link in links if link.startswith(("http://", "https://"))][:1]
        self.add("\n".join(line.strip()[:_MAX_FIELD] for line in dict.fromkeys(lines)))
