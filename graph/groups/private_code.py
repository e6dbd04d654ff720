"""/tutors code: a tutor proves which private chat is theirs.

Official QQ can give one person different ids in a group and in private. The code is made in private
and posted in the group, so that whoever reads it there can do nothing with it.
"""

import re
import unicodedata

from adapters.keys import Key
from adapters.messages import Chat, Outgoing
from graph.context.ids import ID_LETTERS, new_id
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.state import CommonState
from memory.messaging import outbox
from memory.people import linked_accounts, tutors

_ASKING = ("code", "验证码")
_CODE = re.compile(rf"(?:code |验证码 ?)?([{ID_LETTERS}]{{4}}(?:-[{ID_LETTERS}]{{4}}){{2}})")
# These codes are stored with those of /link. The prefix keeps one from being used as the other.
_PREFIX = "tutor/"


def is_meant(text: str) -> bool:
    words = _folded(text.strip()[:200])
    return words in _ASKING or _CODE.fullmatch(words) is not None


async def private_code(state: CommonState, runtime: Run) -> None:
    turn, posted = runtime.context, _CODE.fullmatch(_folded(state["text"]))
    if posted and not turn.chat.private:
        await _accept(turn, _PREFIX + posted[1])
    elif posted or not turn.chat.private:
        turn.say(turn.texts("tutor_code_how"))
    else:
        letters = new_id()
        code = f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"
        turn.write(linked_accounts.offer, turn.student.id, _PREFIX + code, turn.now)
        text = turn.texts("tutor_code", code=code, minutes=linked_accounts.CODE_SECONDS // 60)
        turn.send(turn.to_student(text), name=outbox.SECRET)


async def _accept(turn: Turn, code: str) -> None:
    read, tutor, class_id = turn.services.database.read, turn.student, turn.chat.key
    private_id = await read(linked_accounts.offered_by, code, turn.now)
    turn.write(linked_accounts.void, code)
    if not turn.taught:
        turn.say(turn.texts("tutors_command", command="tutors"))
    elif private_id is None or Key.parse(private_id).platform != turn.chat.platform:
        turn.say(turn.texts("tutor_code_wrong"))
    elif private_id == tutor.id:
        turn.say(turn.texts("tutor_code_accepted"))
    elif (
        private_id in await read(tutors.everyone, class_id)
        or await read(tutors.reach, tutor.id) == "reached"
    ):
        # The tutor's own id works in private, or the code is a member's. Someone is trying to get
        # the tutor's alerts.
        turn.say(turn.texts("tutor_code_not_yours"))
    else:
        turn.write(tutors.set_private_id, class_id, tutor.id, private_id)
        turn.say(turn.texts("tutor_code_accepted"))
        news = turn.texts("tutor_code_here", title=turn.chat.title or class_id)
        turn.send(Outgoing(Chat.private_with(private_id), news))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


FLOW = Flow(nodes={"private_code": private_code}, secret=True)
