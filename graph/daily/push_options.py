"""The prompt under a day's tasks: its options, and which of them leave it open."""

from graph.context.turn import Turn
from graph.interrupts.prompt import new_prompt
from graph.state import DAY, Prompt

START = "start"
# Each value, and the key of its label. They are answered by number, so a new one goes last.
ANSWERS = {
    "done": "done",
    "partly": "partly",
    "snooze": "snooze",
    "skipped": "skip_day",
    START: "start_tasks",
}


def day_prompt(turn: Turn, text: str) -> Prompt:
    texts, in_group = turn.texts, not turn.chat.private
    options = [(value, texts.plain(label)) for value, label in ANSWERS.items()]
    if in_group:
        # One line for everyone, since the bot cannot write to a student who has never let it.
        on_qq = turn.chat.platform.startswith("qq")
        text += "\n\n" + texts("start_how_qq" if on_qq else "start_how")
    prompt = new_prompt(turn, text, options, lasts=2 * DAY)
    # In a group Done does not close it either, or a second "1" would have to be refused in words.
    prompt["asides"] = ["partly", "skipped", START, *["done"] * in_group]
    if in_group:
        prompt["toasts"] = {START: "start_toast", "snooze": "snooze_toast"}
    return prompt


def is_push(prompt: Prompt) -> bool:
    return any(value == "snooze" for value, _ in prompt["options"])
