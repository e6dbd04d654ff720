"""The keys that name people and chats across platforms. Only this module knows their format.

    telegram:42       a person, or a group (which is also its class's id)
    telegram:dm:42    the private chat with that person

They are stored, so the format is fixed.
"""

from typing import NamedTuple

# Between a key's platform and its id.
SEPARATOR, PRIVATE_SEPARATOR = ":", ":dm:"


class Key(NamedTuple):
    platform: str
    id: str
    private: bool = False

    @classmethod
    def parse(cls, key: str) -> "Key":
        """Split a key into its parts. Text that is not a key gives an empty `id`."""
        platform, _, rest = key.partition(SEPARATOR)
        private = key.startswith(PRIVATE_SEPARATOR, len(platform))
        return cls(platform, key[len(platform + PRIVATE_SEPARATOR) :] if private else rest, private)


def make(platform: str, own_id: str, private: bool = False) -> str:
    return f"{platform}{PRIVATE_SEPARATOR if private else SEPARATOR}{own_id}"


def prefix(platform: str) -> str:
    """How every key of a platform begins."""
    return make(platform, "")


def private_chat(person_key: str) -> str:
    person = Key.parse(person_key)
    return make(person.platform, person.id, private=True)
