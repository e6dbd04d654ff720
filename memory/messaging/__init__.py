"""Events that came in, messages that go out, and the questions that wait for an answer."""
