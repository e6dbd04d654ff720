"""`Incoming`: what was read from the sender's message before any flow ran."""

from dataclasses import dataclass, field
from typing import Literal

from graph.models import Role
from graph.state import CommonState
from memory.messaging.uploads import Upload

Level = Literal["alert", "weak", "none"]


@dataclass(frozen=True, slots=True)
class Signal:
    """What the care check, or a model, found in a message."""

    level: Level = "none"
    # For an alert: "self_harm", "abuse", "danger", or "" if a model did not say.
    kind: str = ""


@dataclass(slots=True)
class Incoming:
    # What the sender said in voice notes, and what was read from their photos and files.
    voice_text: str = ""
    file_text: str = ""
    has_photos: bool = False
    # Their photos as a model is shown them, and those whose words are not yet in `file_text`.
    photos: list[bytes] = field(default_factory=list)
    unread_photos: list[Upload] = field(default_factory=list)
    # The role that the latest request's pictures are for, and whether any request had a photo.
    shown_to: Role | None = None
    saw_photo: bool = False
    # Set once a call with pictures has failed, so that the turn goes on with words alone.
    without_pictures: bool = False
    # What they typed or said, less any command, quotation or file.
    own_words: str = ""
    # The strongest signal so far. A weak one goes back to "none" once it has been dealt with.
    signal: Signal = Signal()
    # The line on getting help that a weak signal adds to the reply.
    gentle_line: str = ""
    # The input of `answer_prompt`, if the local rules take the message for a prompt's answer.
    typed_answer: CommonState | None = None
    # Whether its files are kept for a flow that pauses, which then discards them.
    keeps_uploads: bool = False
    # When the person last used /new, if that is among the recent turns; else 0.
    fresh_since: float = 0.0
