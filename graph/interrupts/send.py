"""Puts a prompt in front of the people who may answer it."""

from dataclasses import replace

from adapters.messages import Chat, Outgoing, Person
from graph.context.turn import Turn
from graph.interrupts.options import choices, is_card
from graph.state import Prompt
from memory.messaging.interrupts import StoredPrompt
from memory.people import roster

MAX_MENTIONS = 5


async def send_prompt(turn: Turn, stored: StoredPrompt) -> None:
    prompt: Prompt = stored.prompt
    if prompt.get("sent_apart"):
        return
    files = turn.replies.prompt_files.get(stored.id, ())
    message = Outgoing(turn.chat, prompt["text"], choices=choices(stored), files=files)
    if prompt.get("each_of"):
        named = prompt.get("mentions", [])
        turn.send(
            replace(message, mentions=tuple(Person.from_key(key, name) for key, name in named))
        )
    elif not is_card(prompt):
        address = (
            turn.to_student if prompt["answerer"] == turn.student.id else turn.replies.to_sender
        )
        message = replace(address(message.text), choices=message.choices, files=files)
        turn.send(message, offered_to=prompt["answerer"] if prompt.get("optional") else None)
    elif not await tell_tutors(
        turn,
        stored.class_id or "",
        message,
        turn.texts("question_waits_in_private" if "about" in prompt else "plan_waits_in_private"),
    ):
        turn.say(turn.texts("no_tutor"))


async def tell_tutors(turn: Turn, class_id: str, message: Outgoing, otherwise: str = "") -> bool:
    """Send a message to a class's tutors: in the group if it began there, else in private.

    If a private prompt reaches no tutor, the group is told `otherwise`. Returns False if the class
    has no tutor.
    """
    database = turn.services.database
    group = await database.read(roster.get_class, class_id)
    assert group is not None
    if message.chat.private:
        await turn.services.read_admins([group])
    leaders = await database.read(roster.leaders, group, turn.services.tutors)
    mentions = tuple(Person.from_key(key, name) for key, name in leaders.items())[:MAX_MENTIONS]
    if not message.chat.private:
        turn.send(replace(message, mentions=mentions))
        return bool(mentions)
    tutors = await database.read(roster.tutors, group, turn.services.tutors)
    room = Chat(group.platform, group.chat_id, title=group.title)
    notice = Outgoing(room, otherwise, mentions=mentions) if otherwise else None
    for tutor in tutors:
        turn.send(replace(message, chat=Chat.private_with(tutor)), notice)
    return bool(tutors)
