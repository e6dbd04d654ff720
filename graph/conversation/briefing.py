"""Builds the messages for the model call in `converse`.

The parts that never vary come first, so that providers can cache them.
"""

import asyncio
from dataclasses import dataclass

from adapters.messages import MessageReceived
from graph.care import model_check
from graph.context.turn import Turn
from graph.conversation import history, situation
from graph.conversation.situation import Situation
from graph.intent import compound, router
from graph.models import Models, estimate_tokens, how_many_fit
from graph.retrieval import recall, sources
from graph.retrieval.sources import Source
from graph.specialists import Specialist
from graph.tutoring import coach, exercise, message_kind
from graph.tutoring.exercise import Exercise
from graph.tutoring.state import TutoringState
from memory.learner.session import is_choice

# The token budget that the situation, the profile and a specialist's examples share, in that order
# of priority. With the instructions and tools, it leaves a 4k context room for passages, a short
# history and the reply.
STATE_TOKENS = 420
MIN_PROFILE_TOKENS = 60
PASSAGE_TOKENS = 1000
# While a problem is open, it and its working take half of the passages' room.
COACHING_PASSAGE_TOKENS = 500
MAX_QUOTED = 2000


@dataclass(frozen=True, slots=True)
class Briefing:
    # The sender's words, with what they quoted and what was read from their files.
    question: str
    situation: Situation
    exercise: Exercise
    specialist: Specialist
    passages: list[Source]
    notes: str
    # The message came with a file, a photo or someone else's words.
    has_read: bool


async def gather(turn: Turn, state: TutoringState) -> Briefing:
    event, services, text = turn.event, turn.services, state["text"]
    now = await services.database.read(situation.load, turn)
    quoted = event.quoted[:MAX_QUOTED] if isinstance(event, MessageReceived) else ""
    replies = [past["replied"] for past in turn.history]
    said = [*replies, *(text for _, text in now.news), *(q.prompt["text"] for q in now.questions)]
    # In a group, people address the bot by replying to it. A quotation of the bot's own words
    # therefore does not count as outside text.
    own = (
        isinstance(event, MessageReceived) and event.reply_to and message_kind.is_from(quoted, said)
    )
    if own and message_kind.is_from(quoted, replies[-1:]):
        quoted = ""
    whole = "\n\n".join(filter(None, [quoted, text, turn.incoming.file_text]))
    about = _last_subject(turn) if _leans(text) and not (quoted or turn.incoming.file_text) else ""
    room = STATE_TOKENS - estimate_tokens("\n".join(now.lines))
    found, known = await asyncio.gather(
        sources.find(turn, whole, about),
        exercise.find(turn, state, whole, now.problems, said[len(replies) :]),
    )
    # Run after the search, so as to reuse the message's embedding.
    notes = await recall.notes(turn, whole, max(room, MIN_PROFILE_TOKENS))
    passage_room = COACHING_PASSAGE_TOKENS if known.problems else PASSAGE_TOKENS
    places = " ".join(source["place"] for source in found)
    parts = [
        _quotation("quotation", quoted),
        text,
        _quotation("attachment", turn.incoming.file_text),
    ]
    return Briefing(
        question="\n\n".join(filter(None, parts)),
        situation=now,
        exercise=known,
        specialist=services.specialists.choose(whole, f"{_last_subject(turn)} {places}"),
        passages=found[: how_many_fit((source["text"] for source in found), passage_room)],
        notes=notes,
        has_read=bool(turn.incoming.file_text or (quoted and not own)),
    )


def fixed_instructions(models: Models, language: str, *, tools: bool) -> list[str]:
    """The instructions that are the same for every message."""
    names = ("answer", "chat", "comfort", "policies", "actions" if tools else "no_actions")
    told = [models.instructions(name, language=language) for name in names]
    return [*told, (model_check.by_tool if tools else model_check.in_place_of_text)(models)]


def messages(
    turn: Turn, state: TutoringState, brief: Briefing, *, tools: bool
) -> list[tuple[str, str]]:
    told = turn.instructions
    parts = fixed_instructions(turn.models, turn.texts.plain("language_name"), tools=tools)
    known = [situation.quoted([*brief.situation.lines, *brief.exercise.lines]), brief.notes]
    examples = brief.specialist.examples
    # A model too small to use tools tends to copy the examples, and their language, so it gets
    # none.
    may_be_exercise = brief.exercise.is_coached or bool(turn.incoming.unread_photos)
    coaching = may_be_exercise and brief.exercise.policy(turn) != "direct"
    spare = tools and not coaching and estimate_tokens("".join(known)) <= STATE_TOKENS // 2
    if not turn.taught and (may_be_exercise or not _is_plainly_no_lesson(turn, state["text"])):
        parts.append(told("teaching"))
    parts += [brief.specialist.instructions, examples if spare else "", *known]
    if coaching:
        parts.append(told("coaching", buttons=" | ".join(coach.labels(turn))))
    if brief.exercise.assigned:
        parts.append(told("set_work"))
    if tools and brief.situation.drill.on:
        parts.append(told("drill"))
    if turn.incoming.signal.level == "weak":
        parts.append(told("weak_signal"))
    if brief.passages:
        parts += [told("passages"), sources.quoted(brief.passages)]
    if objections := state.get("objections"):
        parts.append(told("retry", objections=objections[-1]))
    parts.append(told("closing"))
    return [
        ("system", "\n\n".join(part.strip() for part in parts if part)),
        *history.messages(turn, brief.situation.news),
        ("user", brief.question),
    ]


def may_hold_orders(turn: Turn, text: str, brief: Briefing) -> bool:
    """Whether a tool call may have been prompted by text that the model read, not by the sender.

    Passages come with most messages, and an earlier file stays in the history. Those count only
    when the sender's own words do not look like a request.
    """
    intents: set[str] = {router.locally(part)[0].intent for part in compound.split(text)}
    earlier = any(past.get("read") for past in turn.history) and "planning" not in intents
    # "Make it 7:30" is a request only because of the turn before.
    intents |= {past["intent"] for past in turn.history[-1:]} & {"planning"}
    return brief.has_read or earlier or (bool(brief.passages) and intents == {"academic"})


def _is_plainly_no_lesson(turn: Turn, text: str) -> bool:
    """Whether guidance on teaching would be wasted on a message. In doubt it is given."""
    route = router.locally(text)[0]
    follows = any(past["intent"] in ("academic", "coaching") for past in turn.history[-2:])
    return route.tier != "classifier" and route.intent != "academic" and not follows


def _quotation(kind: str, text: str) -> str:
    inert = text.replace(f"</{kind}", f"‹/{kind}")
    return f"<{kind}>\n{inert}\n</{kind}>" if text else ""


def _leans(text: str) -> bool:
    leaning = (message_kind.is_follow_up, message_kind.is_vague, message_kind.wants)
    return any(leans(text) for leans in leaning)


def _last_subject(turn: Turn) -> str:
    """The earlier question that a follow-up refers to. It only steers the search."""
    asked = (
        past["said"]
        for past in reversed(turn.history[-4:])
        if past["intent"] in ("academic", "coaching") and not is_choice(past)
    )
    return next((said[:500] for said in asked if not _leans(said)), "")
