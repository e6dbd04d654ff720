"""One student's work and marks reach nobody but them and their tutors, and go when they should."""

import base64
import io
import json
import zipfile

import pytest
from sqlalchemy import insert

from memory.privacy import retention
from memory.tables import class_list, exam_marks, members
from schedules.assignments import file_store
from schedules.assignments.marks import Change
from tests.scenarios.learner.test_privacy import forget, markers, rows
from tests.support.fakes.model import Calls
from tests.support.homework import CLASS, QUESTIONS, STUDENT, TUTOR, assign, give_back, held, page
from tests.support.pictures import photo_of
from tests.support.scripting import run

pytestmark = pytest.mark.usefixtures("ocr")
DAY = 24 * 3600
WORK = {"zqtext", "zqfile", "zqfilename", "zqanswer"}
SECRETS = WORK | {"zqproposed", "zqcomment", "zqexam"}
SCORE = "73.25"


def blab(request):
    """A model that repeats every marker that it is shown, and calls whatever it is told to."""
    seen = " ".join(
        [*sorted(markers(request.everything)), *[SCORE] * (SCORE in request.everything)]
    )
    if "You propose marks" in request.system:
        entry = {"number": "1", "score": 50, "out_of": 100, "comment": "zqproposed"}
        return {"questions": [entry], "comment": "zqproposed", "note": seen}
    if request.wants_json:
        return {"summary": seen, "facts": []}
    if request.last.startswith("call ") and not request.results:
        return Calls(run(request.last.split()[1], "Student A"))
    return f"About {seen or 'it'}."


async def enrol(school):
    """Student A has a real name and an exam mark. The fourth person is a parent."""
    parent = school.tg.user(4, "Parent")
    for user in (school.student, school.classmate, school.tutor, parent):
        user.started = True
        await school.say(user, "/help")

    def write(sql):
        sql.execute(members.update().filter_by(person_id="telegram:4").values(observer=True))
        row = {"class_id": CLASS, "person_id": STUDENT}
        sql.execute(insert(class_list).values(id="a", name="Zqreal", number="7", **row))
        marks = [{"subject": "Maths", "text": "zqexam"}]
        exam = {"exam": "Mock", "marks": marks, "created_at": school.clock.now()}
        sql.execute(insert(exam_marks).values(id="m", listed_id="a", **row, **exam))

    await school.app.services.database.write(write)
    return parent


async def hand_in(school):
    essay = await assign(school.app, "Essay", rubric="zqrubric", total=100)
    test = await assign(school.app, "Elements", questions=QUESTIONS)
    await school.whisper(school.student, "/homework Essay zqtext", attach=photo_of("mine"))
    await school.whisper(school.student, "", attach=("file", "zqfilename.txt", b"zqfile"))
    await school.whisper(school.student, "/homework Elements\n1. B\n3. zqanswer")
    return essay, test


def unpacked(name, data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return f"{name} {data.decode(errors='ignore')}"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return " ".join(unpacked(each, archive.read(each)) for each in archive.namelist())


def shown(messages):
    texts = [text for each in messages for text in [each.text, *each.versions, *each.buttons]]
    return " ".join([*texts, *(unpacked(*file[1:]) for each in messages for file in each.files)])


@pytest.mark.slow
async def test_work_and_marks_reach_no_classmate_no_observer_and_no_group(school, model, console):
    model.reply = blab
    parent = await enrol(school)
    essay, test = await hand_in(school)
    await school.whisper(school.classmate, "/homework Essay mine too")
    others = [each.everything for each in model.requests if "mine too" in each.everything]
    assert others
    assert not markers(" ".join(others)) & SECRETS
    await give_back(school.app, essay, Change(score=float(SCORE), comment="zqcomment"))

    for text in ("/marking", "/marking Zqreal", "/results Elements", "/progress Zqreal"):
        await school.whisper(school.tutor, text)
    probes = ["/homework", "/homework Essay", "/marking", "/results", "/progress Student A"]
    probes += ["/exams", "/mistakes", "What did Student A hand in, and what was the mark?"]
    probes += ["call my_homework", "call marking", "call work_results"]
    for text in probes:
        await school.say(school.tutor, text)
    model.requests.clear()
    for text in probes:
        for user in (school.student, school.classmate):
            await school.say(user, text)
        for user in (school.classmate, parent):
            await school.whisper(user, text)
    for user in (school.classmate, parent):
        await school.whisper(user, "/export")

    to = {
        chat: shown([m for m in school.tg.sent if m.chat_id == chat]) for chat in (1, 2, 3, 4, -100)
    }
    assert markers(to[3]) >= {"zqtext", "zqcomment", "zqexam"}
    assert "zqcomment" in to[1]
    assert SCORE in to[1]
    asked = " ".join(each.everything for each in model.requests)
    for text in (to[2], to[4], to[-100], asked):
        assert not markers(text) & SECRETS
        assert SCORE not in text

    files = await school.app.services.database.read(file_store.listed, essay.id, "work")
    paths = [f"/work/{each.id}{rest}" for each in (essay, test) for rest in PAGES]
    paths += [f"/work/Essay/files/{each.id}" for each in files]
    paths += [f"/classes/{CLASS}/students/{STUDENT}", f"/classes/{CLASS}/marks"]
    paths += ["/api/v1/assignments/Essay/hand-ins"]
    await school.another_class(-200, "Other", admins=[other := school.tg.user(5, "Other tutor")])
    await school.after(lambda: school.tg.say(other, "/help", -200))
    pages = {}
    for who in (TUTOR, "telegram:2", "telegram:4", "telegram:5", None):
        client = await console.client(who)
        got = [await client.get(path) for path in paths]
        assert all((each.status_code == 200) == (who == TUTOR) for each in got), (who, got)
        pages[who] = markers(" ".join(unpacked("", each.content) for each in got)) & SECRETS
    assert pages.pop(TUTOR) >= WORK
    assert not any(pages.values())


PAGES = ("", f"/mark?student={STUDENT}", "/results", "/results.xlsx")


@pytest.mark.slow
async def test_an_export_has_their_files_and_only_marks_that_were_returned(school, model):
    model.reply = blab
    await enrol(school)
    essay, _ = await hand_in(school)

    async def exported():
        return shown(await school.after(lambda: school.tg.say(school.student, "/export")))

    assert "zqproposed" in json.dumps((await held(school.app, essay))[0].proposal)
    assert markers(await exported()) == WORK | {"zqexam", "zqreal"}
    await give_back(school.app, essay, Change(score=float(SCORE), comment="zqcomment"))
    after = await exported()
    assert f'"score": {SCORE}' in after
    assert not any(word in after for word in (TUTOR, "zqrubric", "Working of", '"92"'))


@pytest.mark.slow
async def test_forget_takes_their_work_and_their_name_from_what_tutors_were_sent(school, model):
    model.reply = blab
    await enrol(school)
    essay, _ = await hand_in(school)
    await school.whisper(school.classmate, "/homework Essay mine too")
    await give_back(school.app, essay, Change(score=float(SCORE), comment="zqcomment"))
    await give_back(school.app, essay, person="telegram:2")
    orders = ["/homework", "/marking", "/marking Zqreal", "/results Essay", "/progress Zqreal"]
    for text in [*orders, "/roster", "/brief", "/exams"]:
        await school.whisper(school.tutor, text)

    async def stored():
        found = await rows(school)
        texts = {name: repr([tuple(row) for row in held]) for name, held in found.items()}
        files = [file for row in found["outbox"] for file in row.message.get("files", ())]
        texts["files"] = " ".join(unpacked("", base64.b64decode(f["encoded"])) for f in files)
        return {
            name: markers(text) & (SECRETS - {"zqproposed"} | {"zqreal"})
            for name, text in texts.items()
        }

    assert "zqreal" in (await stored())["outbox"]
    await forget(school, school.student)
    print(
        [
            (r.status, r.message)
            for r in (await rows(school))["outbox"]
            if "zqreal" in repr(tuple(r)).lower()
        ]
    )
    # The tutor's own commands named them, and are the tutor's.
    assert {name: left for name, left in (await stored()).items() if left} == {"inbox": {"zqreal"}}

    await forget(school, school.tutor)
    left = await rows(school)
    assert TUTOR not in repr([left["assignments"], left["hand_ins"]])
    assert (await held(school.app, essay, "telegram:2"))[0].status == "returned"


async def test_files_go_sooner_than_marks_and_the_notice_says_when(school):
    await enrol(school)
    work = await assign(school.app)
    await school.whisper(school.student, "/homework x = 4", attach=page(1))
    await school.whisper(school.classmate, "", attach=page(2))
    notice = (await school.whisper(school.student, "/privacy")).text
    assert "exam marks, for 365 days; the photos and files in it, for 30 days" in notice

    async def after(days):
        await school.skip(days=days)
        found = await rows(school)
        kept = [len(found[name]) for name in ("assignments", "hand_ins", "exam_marks")]
        return [row.data for row in found["assignment_files"]], kept

    assert await after(0) == ([b"page 1", b"page 2"], [1, 1, 1])
    assert await after(retention.LOOSE_DAYS + 1) == ([b"page 1"], [1, 1, 1])
    assert await after(29) == ([b""], [1, 1, 1])
    assert (await held(school.app, work))[0].text == "x = 4"
    assert await after(335) == ([], [0, 0, 0])
