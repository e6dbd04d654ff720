import csv
import io
import re

import pytest

from memory.people import roster
from schedules.progress import evidence
from tests.scenarios.daily.test_progress import enrol
from tests.scenarios.practice.test_mistakes import answered
from tests.support.console import TUTOR
from tests.support.crowd import CLASS, fill
from tests.web.test_frame import hidden_fields

PAGE, API = f"/classes/{CLASS}", f"/api/v1/classes/{CLASS}"
FORMULA, SCRIPT = "=cmd|' /C calc'!A0", "<script>alert(1)</script>"


@pytest.mark.slow
async def test_the_page_the_sheet_and_the_api_agree_and_names_stay_text(school, console):
    await fill(school, 10)
    for person, name in (("telegram:108", FORMULA), ("telegram:110", SCRIPT)):
        await school.app.services.database.write(roster.add_person, person, name)
    tutor = await console.client(TUTOR)
    assert (await tutor.get("/classes")).headers["location"] == PAGE
    page = (await tutor.get(PAGE)).text
    assert all(each in page for each in ("学生 07", "Gone quiet", "&lt;script&gt;", "▾", "sin"))
    assert SCRIPT not in page

    sheet = (await tutor.get(f"{PAGE}/export.csv")).content
    assert sheet.startswith(b"\xef\xbb\xbf")
    rows = {row["ID"]: row for row in csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))}
    assert rows["telegram:108"]["Student"] == f"'{FORMULA}"
    assert rows["telegram:109"]["Status"] == "Gone quiet"
    listed = (await tutor.get(f"{API}/students", params={"offset": 9})).json()
    [last], row = listed["items"], rows["telegram:107"]
    assert (listed["total"], last["name"], last["days_due"]) == (10, "学生 07", 14)
    assert last["completion"] == round((last["days_done"] + last["days_partly"] / 2) / 14, 2)
    assert int(row["Completion %"]) == round(last["completion"] * 100)
    assert all(int(row[f"{k} %"]) == round(v * 100) for k, v in last["mastery"].items())
    assert (await tutor.get(f"{API}/standing")).json()["verdicts"]["quiet"] == 1

    plan = f"/plans/{last['plan_id']}"
    assert '/students/telegram:107">学生 07' in page
    days = (await tutor.get(plan)).text
    assert [days.count(f">{word}<") for word in ("Done", "Partly done")] == [
        last["days_done"],
        last["days_partly"],
    ]
    assert sum(map(int, re.findall(r">(\d) done<", days))) == last["days_done"]


async def test_a_stopped_plan_keeps_its_history_and_partly_counts(school, console):
    def fill_in(sql):
        enrol(sql, 1, "ddddddddd", status="stopped")
        enrol(sql, 2, "hhhhhhhhp")
        enrol(sql, 4, "dd", status="stopped")
        evidence.note(sql, "1/calculus", "2027-02-20", "questions")
        evidence.note(sql, "1/calculus", "2027-02-21", "photo")

    await school.say(school.tutor, "/help")
    await school.app.services.database.write(fill_in)
    tutor = await console.client(TUTOR)
    sheet = (await tutor.get(f"{PAGE}/export.csv")).content.decode("utf-8-sig")
    columns = ("Days due", "Days done", "Completion %", "Days by questions", "Days self-reported")
    assert [[row[name] for name in columns] for row in csv.DictReader(io.StringIO(sheet))] == [
        ["9", "9", "100", "1", "7"],
        ["8", "0", "50", "0", "8"],
        ["2", "2", "100", "0", "2"],
    ]
    page = (await tutor.get(PAGE)).text
    assert all(each in page for each in ("9 of 9 days", "8 of 8 days partly", "2 by questions or"))
    own = await school.after(lambda: school.post(school.student, "/progress"))
    assert "Stopped.\nSo far: 9 of 9 days done" in own[-1].text + own[0].text
    assert "1 by questions, 1 by photo, 7 self-reported" in own[-1].text + own[0].text
    own = await school.after(lambda: school.post(school.classmate, "/progress"))
    assert "8 of 8 days partly done" in own[-1].text + own[0].text


async def test_settings_act_as_in_the_chat_and_a_wrong_one_saves_nothing(school, console):
    await school.approved_plan()
    tutor = await console.client(TUTOR)
    form = {"timezone": "tokyo", "policy": "direct", "keeps_messages": "on", "helplines": "Ask"}
    refused = await tutor.post(f"{PAGE}/settings", data=form)
    assert refused.status_code == 400
    assert all(each in refused.text for each in ("need a phone number", 'value="tokyo"'))
    assert (await tutor.get(API)).json()["policy"] == "hints"

    form["helplines"] = "Call 0800 1111"
    for _ in range(2):
        saved = await tutor.post(f"{PAGE}/settings", data=form)
        assert "Settings saved" in (await tutor.get(saved.headers["location"])).text
    await school.app.settle()
    assert sum("I keep this group's messages" in each.text for each in school.tg.sent) == 1
    assert "direct answers" in (await school.say(school.tutor, "/settings")).text
    assert "0800 1111" in (await school.whisper(school.student, "I want to kill myself")).text
    assert "07:30 (Asia/Tokyo" in (await school.say(school.student, "/reminders")).text

    assert (await tutor.patch(API, json={"timezone": "Mars"})).status_code == 422
    changed = (await tutor.patch(API, json={"helplines": ""})).json()
    assert (changed["helplines"], changed["keeps_messages"]) == ("", True)


async def test_a_common_mistake_shows_its_misconception_as_text(school, console):
    await school.say(school.student, "/help")
    await school.say(school.tutor, "/help")
    await answered(school, "jacket", misconception=f"added the two discounts {SCRIPT}")
    page = (await (await console.client(TUTOR)).get(PAGE)).text
    assert "added the two discounts" in page and SCRIPT not in page


async def test_saving_settings_keeps_what_another_tutor_saved_meanwhile(school, console):
    await school.say(school.tutor, "/help")
    tutor, url = await console.client(TUTOR), f"{PAGE}/settings"
    opened = hidden_fields((await tutor.get(url)).text, url)
    form = opened | {name[4:]: value for name, value in opened.items() if name.startswith("was_")}
    del form["keeps_messages"]
    await tutor.post(url, data=form | {"helplines": "Call 0800 1111", "keeps_messages": "on"})
    refused = await tutor.post(url, data=form | {"policy": "direct", "timezone": "Atlantis"})
    await tutor.post(url, data=form | hidden_fields(refused.text, url) | {"policy": "direct"})

    saved = (await tutor.get(API)).json()
    assert (saved["helplines"], saved["keeps_messages"]) == ("Call 0800 1111", True)
    assert saved["policy"] == "direct"
    await tutor.post(url, data=form | {"was_keeps_messages": "on"})
    assert not (await tutor.get(API)).json()["keeps_messages"]
