"""Makes a press or a typed reply the one answer to a prompt, or says why it cannot be."""

from dataclasses import asdict, dataclass, replace

from sqlalchemy import Connection

from adapters.messages import Event, Person
from graph.context.services import Services
from graph.interrupts.options import is_card, may_answer
from graph.state import TYPED, Answer, CommonState
from graph.texts import Texts
from memory.messaging import interrupts
from memory.messaging.interrupts import StoredPrompt
from memory.people.roster import Profile


@dataclass(frozen=True, slots=True)
class Reply:
    """A typed answer. `option` is None for free text."""

    stored: StoredPrompt
    option: int | None
    text: str = ""
    # Set when it could answer several of a tutor's cards. It then decides none of them.
    ambiguous: bool = False
    # Set when the local rules only guess that it is an answer. If there is a model, it decides.
    guessed: bool = False
    # Set when it opens a card or decides several: the first state of the flow that does so.
    start: CommonState | None = None


def claim(sql: Connection, services: Services, person: Profile, event: Event, reply: Reply) -> str:
    """Make this the prompt's one answer and return "", or return the reason why it cannot be."""
    stored, texts = reply.stored, Texts(person.language or reply.stored.prompt["language"])
    options = stored.prompt["options"]
    picked = [value for index, (value, _) in enumerate(options) if index == reply.option]
    aside = any(value in stored.prompt.get("asides", ()) for value in picked)
    owners_aside = aside and person.id == stored.owner_id and not stored.prompt.get("each_of")
    if not may_answer(services, person, stored) and not owners_aside:
        return texts.plain("tutors_only" if is_card(stored.prompt) else "not_yours")
    if reply.ambiguous:
        return texts.plain("which_card", tag=stored.id[:4])
    if reply.option is not None and not 0 <= reply.option < len(options):
        return texts.plain("prompt_unknown")
    value, text = (TYPED, reply.text) if reply.option is None else options[reply.option]
    answer = Answer(value=value, text=text, by=person.id, by_name=event.sender.name)
    in_time = services.clock.now() < stored.expires_at
    prompt_id = stored.id
    if in_time and stored.status == "open" and stored.prompt.get("each_of"):
        origin = {**stored.origin, "sender": asdict(Person(event.sender.id, event.sender.name))}
        if stored.prompt.get("sent_apart"):
            origin["chat"] = asdict(event.chat)
        own = replace(stored, owner_id=person.id, origin=origin)
        # An event's key can be the same as a person's id.
        prompt_id = interrupts.branch(sql, own, f"event-{event.key}" if aside else person.id)
    elif in_time and stored.status == "open" and aside:
        prompt_id = interrupts.branch(sql, stored, event.key)
    if in_time and interrupts.close(sql, prompt_id, event.key, "answered", answer):
        return ""
    current = interrupts.get(sql, prompt_id)
    if current and current.status == "superseded":
        return texts.plain("older_version")
    if current and current.status == "answered":
        return texts.plain("already_answered")
    return texts.plain("prompt_expired")
