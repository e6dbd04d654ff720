"""Scripts a tutor model and its specialist."""

from tests.support.fakes.model import Calls

RUNGS = ["Hint", "Next step", "Check my work", "Full solution"]
JACKET = "A jacket is 80, with 25% off and then another 10% off. What do I pay?"
HEADPHONES = "Headphones are 120, with 20% off and then another 15% off. What do you pay?"
WORKINGS = {
    JACKET: {
        "parts": [{"steps": ["80 × 0.75 = 60", "60 × 0.9 = 54"], "answer": "54"}],
        "topic": "Successive discounts",
    },
    HEADPHONES: {
        "parts": [{"steps": ["120 × 0.8 = 96", "96 × 0.85 = 81.6"], "answer": "81.6"}],
    },
}


def coach(text, **arguments):
    return Calls(("coach", arguments), text=text)


def is_specialists(request):
    return "You are a subject specialist" in request.system


def script(model, *replies, workings=WORKINGS):
    """The tutor says these in turn, and then repeats the last. Every judge is content."""
    left = list(replies)

    def reply(request):
        if is_specialists(request):
            return workings.get(request.body["messages"][1]["content"], "I cannot.")
        if request.wants_json:
            return {"correct": True}
        return left.pop(0) if len(left) > 1 else left[0]

    model.reply = reply


def shown(school):
    """All that the chat has ever seen, drafts included."""
    return str([[message.text, message.versions] for message in school.tg.sent])


async def book(school):
    return (await school.say(school.student, "/mistakes")).text
