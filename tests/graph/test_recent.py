from graph.retrieval.recent import recent_messages


def test_a_model_is_not_shown_the_notes_in_a_turn_that_an_old_release_stored():
    stored = {"said": "Why?", "replied": "Because.\n\n📖 Source: notes.md\n❔ Not checked."}

    assert recent_messages([stored]) == [("user", "Why?"), ("assistant", "Because.")]
