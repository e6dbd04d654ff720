"""An album arrives as one update for each item, and usually only one of them calls the bot."""

from dataclasses import dataclass, field, replace

from adapters.messages import Event, MessageReceived

# An album's items arrive within seconds of each other, so only the latest albums matter.
_REMEMBERED = 256
_MAX_ITEMS = 10


@dataclass(slots=True)
class _Album:
    addressed: bool = False
    # By event id. Kept only in memory, since they may never turn out to be for the bot.
    waiting: dict[str, MessageReceived] = field(default_factory=dict)


class Albums:
    def __init__(self) -> None:
        self._albums: dict[tuple[str, str], _Album] = {}

    def events_for(self, event: Event) -> list[Event]:
        """What to hand on now: with an addressed item, the earlier items of its album too."""
        if not isinstance(event, MessageReceived) or not event.album:
            return [event]
        album = self._albums.setdefault((event.conversation, event.album), _Album())
        if len(self._albums) > _REMEMBERED:
            del self._albums[next(iter(self._albums))]
        album.addressed |= event.addressed
        if album.addressed or len(album.waiting) < _MAX_ITEMS:
            album.waiting[event.event_id] = event
        if album.addressed:
            return [replace(item, addressed=True) for item in album.waiting.values()]
        # Its caption may still answer an open prompt.
        return [event] if event.text else []

    def stored(self, event: Event) -> None:
        if isinstance(event, MessageReceived) and event.album and event.addressed:
            del self._albums[event.conversation, event.album].waiting[event.event_id]
