"""A drill's item as an entry of the mistake book, and as sound."""

import hashlib
import re
from dataclasses import replace

from adapters.messages import File, escape
from graph.context.turn import Turn
from graph.practice import spelling
from graph.texts import shorten
from knowledge.index.tokenize import is_chinese
from memory.learner.drills import Asked
from schedules.progress.mistake_book import Item

_LATIN = re.compile(r"[A-Za-zÀ-ž][A-Za-zÀ-ž'’-]+(?![\w.])|[A-Za-zÀ-ž][A-Za-zÀ-ž'’-]{3,}", re.A)


def term(asked: Asked) -> str:
    """The word, line or question that is being learnt, however the model words its cue."""
    if asked["kind"] in spelling.EXACT:
        return asked["answer"]
    words = _LATIN.findall(asked["ask"])
    glossed = is_chinese(asked["answer"]) and len("".join(words)) * 2 > len(
        re.findall(r"[\u3400-\u9fff]", asked["ask"])
    )
    return " ".join(words) if glossed and len(words) <= 4 else asked["ask"]


def name(asked: Asked) -> str:
    return shorten(term(asked), 20 if is_chinese(term(asked)) else 50)


def item_of(asked: Asked, topic: str) -> Item:
    """Its id comes from its term, so that a word which comes back is a review of the same entry."""
    exact = asked["kind"] in spelling.EXACT
    words = spelling.units(term(asked)) if exact else term(asked).casefold().split()
    digest = hashlib.sha256(f"{exact}/{' '.join(words)}".encode(errors="replace")).hexdigest()
    if exact and spelling.shows(topic, asked["answer"], asked["kind"]):
        # A topic such as "Spelling: rhythm, queue" heads the printed questions.
        topic = spelling.blanked(re.split("[:：(（]", topic)[0], asked["answer"], asked["kind"])
    return Item(
        id=f"drill/{digest[:20]}",
        stem=asked["ask"],
        options={},
        answer=asked["answer"],
        analysis="",
        topic=topic,
        source="",
        unverified=True,
        drill=asked["kind"],
    )


async def sound(turn: Turn, answer: str) -> File | None:
    voice = await turn.services.speech.speak(escape(answer.partition("/")[0]))
    return replace(voice, name="dictation.mp3") if voice else None
