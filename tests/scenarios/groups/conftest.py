import pytest


@pytest.fixture
async def club(school):
    """A group that a classmate made after the class began. The student has asked there once."""
    await school.say(school.student, "/help")
    await school.say(school.classmate, "/help")
    await school.whisper(school.tutor, "/help")
    await school.whisper(school.classmate, "/help")
    club = school.tg.group(-200, "Study club", admins=[school.classmate])
    await school.say(school.student, "/ask What is momentum?", chat=club)
    return club
