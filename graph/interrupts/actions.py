"""Lets the model pass on what a person meant as the answer to an open prompt."""

from typing import cast

from graph.actions.arguments import Refusal, tagged
from graph.actions.declaration import Action, Step, Words
from graph.context import photo_words, photos
from graph.context.turn import Turn
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.options import CONFIRMING, is_confirming, named_option
from graph.state import TYPED, Answer, CommonState


async def _answer(turn: Turn, words: Words) -> list[Step]:
    read, texts, answer = turn.services.database.read, turn.texts, words.text
    found = waiting.questions(await read(waiting.shown_here, turn))
    if answer.startswith("#"):
        name, _, answer = answer.partition(" ")
        found += [card for card in await read(waiting.cards, turn) if "about" in card.prompt]
        found = [each for each in found if tagged(name, each.id)]
    if not found:
        raise Refusal(texts("no_open_prompt"))
    stored, prompt = found[0], found[0].prompt
    turn.log.trace.secret |= prompt.get("secret", False)
    if (option := named_option(prompt, answer, is_last=is_confirming(answer))) is not None:
        value, text = prompt["options"][option]
    elif (work := prompt.get("work")) and "assignment_id" in work:
        said = answer if answer and answer in turn.incoming.own_words else turn.incoming.own_words
        place = {"assignment_id": work["assignment_id"], "question_id": work.get("question", "")}
        whole = said if "question" in work else turn.incoming.own_words
        return [Step(cast(CommonState, {"flow": "hand_in", "text": whole, **place}))]
    elif prompt["accepts"] == "text":
        # Feedback, work and a tutor's reply must be the writer's own words. The model may pick out
        # a part of them, but not reword them.
        said = answer if answer and answer in turn.incoming.own_words else turn.incoming.own_words
        await photo_words.read(turn)
        value, text = TYPED, f"{said}\n{turn.incoming.file_text}".strip()
    elif prompt["accepts"] and answer:
        value, text = TYPED, answer
    else:
        labels = texts.series(label for _, label in prompt["options"])
        raise Refusal(texts("no_such_option", options=labels))
    if value in CONFIRMING:
        return [Step(CommonState(flow="ask_again", prompt_id=stored.id), targets=[stored.id])]
    state = answering(turn, stored.id, value, text)
    if value == TYPED and "give_back" in dict(prompt["options"]):
        # A tutor's reply goes to a student, and the message may hold more than that reply.
        change: str = texts("will_reply", name=stored.origin["sender"]["name"], text=text)
        return [Step(state, change, reaches_others=True, targets=[stored.id])]
    # A quiz answer needs no confirmation, even from a photo: it changes no plan or setting.
    practice = prompt.get("listing") == "words" or prompt["accepts"] in ("reply", "work")
    change = "" if practice else texts("will_answer", text=photos.quotable(turn, text, 200))
    return [Step(state, change, targets=[stored.id])]


def answering(turn: Turn, prompt_id: str, value: str, text: str) -> CommonState:
    answer = Answer(value=value, text=text, by=turn.student.id, by_name=turn.event.sender.name)
    return CommonState(flow="answer_prompt", prompt_id=prompt_id, answer=answer)


FLOW = Flow(
    actions=(
        Action(
            name="answer_prompt",
            node="answer_prompt",
            description="an open prompt's #id, then their answer, right or wrong, "
            "or an option's label",
            prepare=_answer,
            confirm="after_reading",
        ),
    ),
)
