import pytest

from adapters import keys
from adapters.keys import Key
from adapters.messages import Chat, Person


@pytest.mark.parametrize(
    ("stored", "parts"),
    [
        ("telegram:42", ("telegram", "42", False)),
        ("telegram:-1001234", ("telegram", "-1001234", False)),
        ("qq:dm:10001", ("qq", "10001", True)),
        ("web:room-telegram:-100", ("web", "room-telegram:-100", False)),
        ("web:dm:a:dm:b", ("web", "a:dm:b", True)),
        ("web:a:dm:b", ("web", "a:dm:b", False)),
    ],
)
def test_a_stored_key_is_read_and_written_alike(stored, parts):
    assert Key.parse(stored) == parts
    assert keys.make(*parts) == stored


def test_a_persons_key_gives_their_id_and_their_private_chat():
    assert Person.from_key("qq:10001", "Student A") == Person("10001", "Student A")
    assert Chat.private_with("qq:10001").key == keys.private_chat("qq:10001") == "qq:dm:10001"


def test_text_that_is_no_key_has_no_id():
    assert Key.parse("Maths").id == ""
