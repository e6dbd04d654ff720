"""The profile, and a person's rights over their data, as actions."""

from graph.actions.arguments import Refusal
from graph.actions.declaration import Action, Step, Words
from graph.state import State
from graph.turn import Turn
from memory.learner import facts


async def _remember(turn: Turn, words: Words) -> list[Step]:
    texts = turn.texts
    kind, _, fact = (part.strip() for part in words.text.partition(":"))
    if kind not in facts.KINDS:
        kind, fact = "preference", words.text
    if not fact:
        raise Refusal(texts("call_unclear"))
    if len(fact) > facts.MAX_TEXT:
        raise Refusal(texts("too_long", length=len(fact), limit=facts.MAX_TEXT))
    state = State(flow="edit_profile", text=fact, personal={"kind": kind, "old": ""})
    return [Step(state, texts("will_note_fact", text=fact))]


async def _forget_fact(turn: Turn, words: Words) -> list[Step]:
    place, wanted = facts.PRIVATE if turn.chat.private else turn.chat.key, words.text.casefold()
    known = await turn.services.database.read(facts.visible, turn.student.id, place)
    named = [fact for fact in facts.current(known) if wanted and wanted in fact.text.casefold()]
    named = [fact for fact in named if fact.text.casefold() == wanted] or named
    if len(named) != 1:
        raise Refusal(turn.texts("profile_no_match"))
    state = State(flow="edit_profile", text="", personal={"old": named[0].id})
    return [Step(state, turn.texts("will_forget_fact", text=named[0].text))]


async def _show_profile(_turn: Turn, _words: Words) -> list[Step]:
    return [Step(State(flow="profile", text=""))]


async def _link(turn: Turn, words: Words) -> list[Step]:
    """A code hands over an account, so only one that its owner types is taken."""
    off = words.text.lower() == "off"
    change = turn.texts("will_unlink" if off else "menu_link")
    return [Step(State(flow="link", text="off" if off else ""), change)]


ACTIONS = (
    Action(
        name="show_profile",
        node="profile",
        description="",
        prepare=_show_profile,
        commands=("profile", "档案"),
        takes_text=True,
        # In the log, a fact would outlive its removal.
        private=True,
        secret_nodes=("profile", "take_profile", "take_profile_item", "take_profile_words"),
    ),
    Action(
        name="remember",
        node="edit_profile",
        description=f"only if asked to, '{'|'.join(facts.KINDS)}: fact'",
        prepare=_remember,
        confirm="after_reading",
        private=True,
        secret_nodes=("edit_profile",),
    ),
    Action(
        name="forget_fact",
        node="edit_profile",
        description="its words",
        prepare=_forget_fact,
        confirm="after_reading",
        private=True,
    ),
    Action(
        name="link_accounts",
        node="link",
        description="'off' undoes",
        prepare=_link,
        commands=("link", "绑定"),
        takes_text=True,
        keywords=True,
        confirm="after_reading",
        private=True,
        secret_nodes=("link",),
    ),
    Action(
        name="export_data",
        node="export",
        description="",
        commands=("export", "导出"),
        confirm="after_reading",
        secret_nodes=("export",),
    ),
    Action(
        name="erase_data",
        node="forget",
        description="",
        commands=("forget", "忘记我", "删除数据"),
        secret_nodes=("forget", "take_forgetting"),
    ),
    Action(
        name="privacy_notice",
        node="privacy",
        description="",
        commands=("privacy", "隐私"),
        keeps_nothing=True,
    ),
)
