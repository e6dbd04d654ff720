"""The profile, and a person's rights over their data, as actions."""

from graph.actions.arguments import Refusal
from graph.actions.declaration import Action, Step, Words
from graph.context.turn import Turn
from graph.context.visibility import visible_scope
from graph.flow import Flow
from graph.learner.profile import ProfileState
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
    state = ProfileState(flow="edit_profile", text=fact, personal={"kind": kind, "old": ""})
    return [Step(state, texts("will_note_fact", text=fact))]


async def _forget_fact(turn: Turn, words: Words) -> list[Step]:
    place, wanted = visible_scope(turn.chat), words.text.casefold()
    known = await turn.services.database.read(facts.visible, turn.student.id, place)
    named = [fact for fact in facts.current(known) if wanted and wanted in fact.text.casefold()]
    named = [fact for fact in named if fact.text.casefold() == wanted] or named
    if len(named) != 1:
        raise Refusal(turn.texts("profile_no_match"))
    state = ProfileState(flow="edit_profile", text="", personal={"old": named[0].id})
    return [Step(state, turn.texts("will_forget_fact", text=named[0].text))]


async def _show_profile(_turn: Turn, _words: Words) -> list[Step]:
    return [Step(ProfileState(flow="profile", text=""))]


async def _link(turn: Turn, words: Words) -> list[Step]:
    """The model may start or undo a link, but not enter a code, which hands over an account."""
    off = words.text.lower() == "off"
    change = turn.texts("will_unlink" if off else "menu_link")
    return [Step(ProfileState(flow="link", text="off" if off else ""), change)]


FLOW = Flow(
    actions=(
        Action(
            name="show_profile",
            node="profile",
            description="",
            prepare=_show_profile,
            commands=("profile", "档案"),
            takes_text=True,
            # Kept out of the history, where a fact would remain after it is removed.
            private=True,
        ),
        Action(
            name="remember",
            node="edit_profile",
            description=f"only if asked to, '{'|'.join(facts.KINDS)}: fact'",
            prepare=_remember,
            confirm="after_reading",
            private=True,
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
        ),
        Action(
            name="export_data",
            node="export",
            description="",
            commands=("export", "导出"),
            confirm="after_reading",
        ),
        Action(
            name="erase_data",
            node="forget",
            description="",
            commands=("forget", "忘记我", "删除数据"),
        ),
        Action(
            name="privacy_notice",
            node="privacy",
            description="",
            commands=("privacy", "隐私"),
            keeps_nothing=True,
        ),
    ),
)
