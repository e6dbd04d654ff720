"""/link: one person's accounts on two platforms become one learner, by a one-time code."""

import re
import unicodedata
from dataclasses import asdict, replace

from adapters.keys import Key
from adapters.messages import Chat, MessageReceived, Outgoing
from graph.context.ids import ID_LETTERS, new_id
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.state import CommonState
from graph.texts import Texts
from memory.messaging import inbox, outbox
from memory.people import linked_accounts, roster

_OFF = re.compile(r"\b(?:off|undo|unlink)\b|解除|取消|解绑")
_BARE_CODE = re.compile(r"[a-z2-9]{4}(?:-[a-z2-9]{4}){2}")
_CODE = re.compile(r"(?<![a-z\d])([a-z2-9]{4})[- ]?([a-z2-9]{4})[- ]?([a-z2-9]{4})(?![a-z\d])")
# Codes have no i, l or o, so words such as "side-side-side" do not match.
_CODE_IN_TEXT = re.compile(
    rf"(?<![a-z\d-])(?:[{ID_LETTERS}]{{4}}-){{2}}[{ID_LETTERS}]{{4}}(?![a-z\d-])"
)
_MISTYPED = re.compile(r"\w-\w|[a-z]\d|\d[a-z]", re.A)


def is_code(text: str) -> bool:
    """Whether the message is a link code. Codes hand over accounts, so no model may see one."""
    start = text.strip()[:100]
    return _BARE_CODE.fullmatch(unicodedata.normalize("NFKC", start).lower()) is not None


def may_hold_code(text: str) -> bool:
    return _CODE_IN_TEXT.search(unicodedata.normalize("NFKC", text).lower()) is not None


async def link(state: CommonState, runtime: Run) -> None:
    turn, event = runtime.context, runtime.context.event
    typed = unicodedata.normalize("NFKC", state["text"]).strip().lower()
    code = "".join(found.groups()) if (found := _CODE.search(typed)) else ""
    if isinstance(event, MessageReceived):
        turn.write(inbox.merge, [event.key], asdict(replace(event, text="", quoted="")))
    if not turn.chat.private:
        turn.write(linked_accounts.void, code)
        turn.say(turn.texts("link_void" if code else "link_in_private"))
        return
    own = await turn.services.database.read(linked_accounts.of, turn.student.id)
    if code or _MISTYPED.search(typed):
        await _enter(turn, own, code)
    elif not _OFF.search(typed):
        await _offer(turn, own)
    elif own[1:]:
        turn.write(linked_accounts.unlink, turn.student.id)
        turn.say(turn.texts("link_undone", other=await _named(turn, own[1:])))
        await _tell(turn, own[1:], "link_undone")
    else:
        turn.say(turn.texts("link_none"))


async def _offer(turn: Turn, own: list[str]) -> None:
    code = new_id()
    turn.write(linked_accounts.offer, turn.student.id, code, turn.now)
    text: str = turn.texts(
        "link_code",
        code=f"{code[:4]}-{code[4:8]}-{code[8:]}",
        minutes=linked_accounts.CODE_SECONDS // 60,
    )
    if own[1:]:
        text += "\n\n" + turn.texts("link_present", other=await _named(turn, own[1:]))
    turn.send(turn.to_student(text), name=outbox.SECRET)


async def _enter(turn: Turn, own: list[str], code: str) -> None:
    read = turn.services.database.read
    if await read(linked_accounts.locked_out, turn.student.id, turn.now):
        turn.say(turn.texts("link_locked"))
        return
    giver = await read(linked_accounts.offered_by, code, turn.now)
    if giver is None:
        turn.write(linked_accounts.miss, turn.student.id, turn.event.key, turn.now)
        turn.say(turn.texts("link_wrong"))
        return
    others = await read(linked_accounts.of, giver)
    everyone = [*own, *others]
    if giver in own[1:]:
        turn.say(turn.texts("link_present", other=await _named(turn, own[1:])))
    elif len({Key.parse(each).platform for each in everyone}) < len(everyone):
        turn.say(turn.texts("link_same_platform"))
    else:
        turn.write(linked_accounts.join, code, everyone)
        turn.say(turn.texts("link_made", other=await _named(turn, others)))
        await _tell(turn, everyone[1:], "link_made")


async def _named(turn: Turn, person_ids: list[str]) -> str:
    profiles = await turn.services.database.read(roster.profiles, person_ids)
    return turn.texts.series(f"{each.name} ({each.id})" for each in profiles.values())


async def _tell(turn: Turn, person_ids: list[str], key: str) -> None:
    other = await _named(turn, [turn.student.id])
    for each in (await turn.services.database.read(roster.profiles, person_ids)).values():
        text = Texts(each.language or turn.language)(key, other=other)
        turn.send(Outgoing(Chat.private_with(each.id), text))


FLOW = Flow(nodes={"link": link}, secret=True)
