"""What may be shown in a chat. Every feature asks here, so that the rule exists once.

A private chat may show all of its person's data. A group may show only what was made in it.
"""

from adapters.messages import Chat


def visible_scope(chat: Chat) -> str:
    """The key of the only chat whose data may be shown here, or "" for every chat.

    The stores' queries take this as their filter.
    """
    return "" if chat.private else chat.key


def may_show(chat: Chat, made_in: str) -> bool:
    """Whether something that was made in the chat with the key `made_in` may be shown here."""
    return visible_scope(chat) in ("", made_in)
