"""/link: one person's accounts on two platforms become one learner, by a one-time code."""

import re
import unicodedata
from dataclasses import asdict, replace

from adapters.messages import Chat, MessageReceived, Outgoing
from graph.state import State
from graph.texts import Texts
from graph.turn import Run, Turn, new_id
from memory.messaging import inbox, outbox
from memory.people import linked_accounts as accounts
from memory.people import roster

_OFF = re.compile(r"\b(?:off|undo|unlink)\b|解除|取消|解绑")
_BARE_CODE = re.compile(r"[a-z2-9]{4}(?:-[a-z2-9]{4}){2}")
_CODE = re.compile(r"(?<![a-z\d])([a-z2-9]{4})[- ]?([a-z2-9]{4})[- ]?([a-z2-9]{4})(?![a-z\d])")
_MISTYPED = re.compile(r"\w-\w|[a-z]\d|\d[a-z]", re.A)


def is_code(text: str) -> bool:
    """A code hands over an account, so a message that is one never goes to a model."""
    return _BARE_CODE.fullmatch(unicodedata.normalize("NFKC", text).strip().lower()) is not None


async def link(state: State, runtime: Run) -> None:
    turn, event = runtime.context, runtime.context.event
    typed = unicodedata.normalize("NFKC", state["text"]).strip().lower()
    code = "".join(found.groups()) if (found := _CODE.search(typed)) else ""
    if isinstance(event, MessageReceived):
        turn.write(inbox.merge, [event.key], asdict(replace(event, text="", quoted="")))
    if not turn.chat.private:
        turn.write(accounts.void, code)
        turn.say(turn.texts("link_void" if code else "link_in_private"))
        return
    own = await turn.services.database.read(accounts.of, turn.student.id)
    if code or _MISTYPED.search(typed):
        await _enter(turn, own, code)
    elif not _OFF.search(typed):
        await _offer(turn, own)
    elif own[1:]:
        turn.write(accounts.part, turn.student.id)
        turn.say(turn.texts("link_undone", other=await _named(turn, own[1:])))
        await _tell(turn, own[1:], "link_undone")
    else:
        turn.say(turn.texts("link_none"))


async def _offer(turn: Turn, own: list[str]) -> None:
    code = new_id()
    turn.write(accounts.offer, turn.student.id, code, turn.now)
    text: str = turn.texts(
        "link_code", code=f"{code[:4]}-{code[4:8]}-{code[8:]}", minutes=accounts.CODE_SECONDS // 60
    )
    if own[1:]:
        text += "\n\n" + turn.texts("link_present", other=await _named(turn, own[1:]))
    turn.send(turn.to_student(text), name=outbox.SECRET)


async def _enter(turn: Turn, own: list[str], code: str) -> None:
    read = turn.services.database.read
    if await read(accounts.locked_out, turn.student.id, turn.now):
        turn.say(turn.texts("link_locked"))
        return
    giver = await read(accounts.offered_by, code, turn.now)
    if giver is None:
        turn.write(accounts.miss, turn.student.id, turn.event.key, turn.now)
        turn.say(turn.texts("link_wrong"))
        return
    others = await read(accounts.of, giver)
    everyone = [*own, *others]
    if giver in own[1:]:
        turn.say(turn.texts("link_present", other=await _named(turn, own[1:])))
    elif len({each.partition(":")[0] for each in everyone}) < len(everyone):
        turn.say(turn.texts("link_same_platform"))
    else:
        turn.write(accounts.join, code, everyone)
        turn.say(turn.texts("link_made", other=await _named(turn, others)))
        await _tell(turn, everyone[1:], "link_made")


async def _named(turn: Turn, person_ids: list[str]) -> str:
    profiles = await turn.services.database.read(roster.profiles, person_ids)
    return turn.texts.series(f"{each.name} ({each.id})" for each in profiles.values())


async def _tell(turn: Turn, person_ids: list[str], key: str) -> None:
    other = await _named(turn, [turn.student.id])
    for each in (await turn.services.database.read(roster.profiles, person_ids)).values():
        platform, _, own_id = each.id.partition(":")
        text = Texts(each.language or turn.language)(key, other=other)
        turn.send(Outgoing(Chat(platform, own_id, private=True), text))


NODES = (link,)
