"""A prompt's options: who may pick one, how they are shown, and which one typed words name."""

import unicodedata

from adapters.messages import Choices
from graph.context.services import Services
from graph.state import Prompt
from graph.texts import Texts
from locales import LANGUAGES
from memory.messaging.interrupts import StoredPrompt
from memory.people.roster import Profile

CONFIRM = "confirm"
# An option that does a part of what is listed. "Confirm" picks it only straight after its prompt.
CONFIRM_SOME = "confirm_some"
# The values of options that do something irreversible. A person can pick one by typing "Confirm",
# but the model may not pick one for them.
CONFIRMING = (
    CONFIRM,
    CONFIRM_SOME,
    "forget_all",
    "stop",
    "remove",
    "send_it",
    "admit",
    "return_seen",
    "return_unkeyed",
    "change_key",
)
_LONGEST_CHOICE = 1000
_TRIM = " \t\n.,!:;。，！、：；()[]（）"


def is_card(prompt: Prompt) -> bool:
    """Whether it is for a class's tutors."""
    return not prompt["answerer"] and not prompt.get("each_of")


def may_answer(services: Services, person: Profile, stored: StoredPrompt) -> bool:
    if several := stored.prompt.get("each_of"):
        return "*" in several or person.id in several
    if answerer := stored.prompt["answerer"]:
        taught = stored.prompt.get("as_tutor_of")
        return person.id == answerer and (not taught or services.approves(person, taught))
    # A guest group's admins decide the plans that were asked for in it, and nothing else.
    groups_plan = "about" not in stored.prompt and not stored.origin["chat"].get("private")
    return (services.approves if groups_plan else services.teaches)(person, stored.class_id)


def choices(stored: StoredPrompt) -> Choices:
    return choices_of(stored.id, stored.prompt)


def choices_of(prompt_id: str, prompt: Prompt) -> Choices:
    texts, listing = Texts(prompt["language"]), prompt.get("listing", "numbers")
    if is_card(prompt):
        hint = texts.plain("hint_tutors", tag=prompt_id[:4])
    elif listing == "words":
        hint = texts.plain("hint_words")
    else:
        hint = texts.plain("hint_or_type" if prompt["accepts"] else "hint")
    labels = tuple(label for _, label in prompt["options"])
    return Choices(
        prompt_id,
        labels,
        bool(prompt["accepts"]),
        hint if labels else "",
        texts.plain("write"),
        listing,
    )


def named_option(prompt: Prompt, text: str, *, is_last: bool = True) -> int | None:
    """The index of the option that the text names, or None.

    A number, or "Confirm" in place of a label, could mean anything. So those count only if the
    prompt `is_last`: it is quoted, or it is the last thing that the bot said to this person.
    """
    if len(text) > _LONGEST_CHOICE:
        return None
    typed = fold(text)
    numbered = is_last and prompt.get("listing", "numbers") == "numbers"
    confirms = is_confirming(text)
    for index, (value, label) in enumerate(prompt["options"]):
        if typed == fold(label) or (confirms and value in (CONFIRMING if is_last else [CONFIRM])):
            return index
        if numbered and typed == str(index + 1) and prompt["accepts"] != "reply":
            return index
    return None


def is_confirming(text: str) -> bool:
    words = [fold(Texts(each).plain("confirm_action")) for each in LANGUAGES]
    return len(text) <= _LONGEST_CHOICE and fold(text) in words


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip(_TRIM).casefold()
