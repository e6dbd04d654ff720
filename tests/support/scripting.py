"""Scripts the model's tool calls, and reads back what it was told and what was stored."""

from schedules.study_plans import plan_store
from schedules.timers import timer_store
from tests.support.fakes.model import Calls

STUDENT = "telegram:1"
TONIGHT = {"text": "review limits", "at": "2027-03-01 19:00"}
MATHS = {"subjects": [{"name": "calculus", "exam_date": "2027-06-07"}], "minutes": [60] * 7}


def acts(model, *calls, text="", then="Sorry, I can't."):
    """The next message gets these calls. If they are sent back, the model says `then`."""

    def reply(request):
        if request.wants_json:
            return "No JSON."
        return then if request.results else Calls(*calls, text=text)

    model.reply = reply
    model.requests.clear()


def run(what, text=""):
    return "run", {"what": what, "text": text}


async def set_for(school):
    found = await school.app.services.database.read(timer_store.upcoming, STUDENT)
    return [item for item in found if not item.plan_id]


async def live(school, person=STUDENT):
    return await school.app.services.database.read(plan_store.live, person)


def tag_of(model, kind):
    """The id by which the situation names the first thing of this kind."""
    return model.answered[-1].system.partition(f"\n{kind} ")[2][:5]


async def look(school, model, user=None, private=False):
    """What the model is told when this person next writes."""
    model.reply = "Hi."
    await (school.whisper if private else school.say)(user or school.student, "hello")
    return model.answered[-1]
