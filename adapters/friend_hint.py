"""QQ refuses private messages until the bot is a friend, so each invitation there must say so."""

import re
from functools import cache

import locales
from adapters.messages import Outgoing

# The sentences in `locales` that ask someone in a group to write in private.
_INVITATIONS = (
    *("assign_how", "assign_how_questions", "assign_in_private"),
    *("crisis_in_group", "push_unreachable", "private_on", "book_empty_here"),
    *("standing_none_here", "standing_sent", "profile_this_group", "export_in_private"),
    *("link_in_private", "link_void", "prepare_in_private", "material_for_tutors"),
    *("signin_in_private", "signin_anonymous", "pending_private", "plan_waits_in_private"),
    *("question_waits_in_private", "lost_private_failed", "tutors_write_once", "tutors_how"),
    *("tutor_added", "report_tutors_only"),
    *("hand_in_see_private", "homework_how_in_group"),
    *("sheet_how", "sheet_not_in_group"),
)


def with_friend_hint(message: Outgoing) -> Outgoing:
    """Add "add me as a friend" to a group message that asks someone to write in private."""
    if not message.chat.private:
        for words, language in _invitations():
            if words in message.text:
                return message.with_notes([locales.text(language, "friend_hint")])
    return message


@cache
def _invitations() -> list[tuple[str, str]]:
    """The longest fixed run of words in each invitation, and its language."""
    return [
        (max(re.split(r"\{[^}]*\}", locales.catalogue(language)[key]), key=len).strip(), language)
        for language in locales.LANGUAGES
        for key in _INVITATIONS
    ]
