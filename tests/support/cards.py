"""Makes many plans wait for the school's tutor."""

import re
from dataclasses import asdict

from sqlalchemy import insert, select

from adapters.messages import Person
from graph.context.ids import new_id
from memory.people import roster
from memory.tables import plan_versions, plans, prompts
from schedules.study_plans import versions

ROUTINE = "/plan calculus, exam on 2027-03-22, 30 minutes a day"
HEAVY = "/plan calculus, exam on 2027-03-22, 300 minutes a day"


async def ask(school, names, request=ROUTINE, first=100):
    """Each of these students asks in the group. Returns the students, and their cards."""
    students = [school.tg.user(first + at, name) for at, name in enumerate(names)]

    def introduce(sql):
        for each in students:
            roster.add_person(sql, f"telegram:{each.id}", "")
            roster.change_own_options(sql, f"telegram:{each.id}", {"told": True})

    await school.app.services.database.write(introduce)
    return students, [await school.say(each, request) for each in students]


async def multiply(school, count):
    """Copy the one waiting card for so many more students, as drawing each would take long.

    The copies can be decided together, but not by their own buttons.
    """

    def copy(sql):
        [plan], [version] = sql.execute(select(plans)).all(), sql.execute(select(plan_versions))
        card = sql.execute(select(prompts).filter_by(id=version.prompt_id)).one()
        for number in range(count):
            person = Person(str(1000 + number), f"Pupil {number}")
            key, plan_id, card_id = (
                f"{card.origin['chat']['platform']}:{person.id}",
                new_id(),
                new_id(),
            )
            roster.add_person(sql, key, person.name)
            roster.join(sql, plan.class_id, key, False)
            origin = {**card.origin, "sender": asdict(person)}
            rows = {
                plans: plan._asdict() | {"id": plan_id, "person_id": key},
                plan_versions: version._asdict() | {"plan_id": plan_id, "prompt_id": card_id},
                prompts: card._asdict() | {"id": card_id, "owner_id": key, "origin": origin},
            }
            for table, row in rows.items():
                sql.execute(insert(table), row)

    await school.app.services.database.write(copy)


async def records(school):
    """By student's name, each version of their plans as (number, status, who decided)."""

    def read(sql):
        found = {}
        for saved, _ in reversed(versions.listed(sql, None, None)[0]):
            own = found.setdefault(roster.profile(sql, saved.person_id).name, [])
            own += [(v.version, v.status, v.decided_by) for v in versions.of(sql, saved.id)]
        return found

    return await school.app.services.database.read(read)


async def approved(school):
    found = await records(school)
    return {name for name, own in found.items() if own[-1][1] == "approved"}


def tag_in(text, name):
    return re.search(rf"{name} (#\w{{4}})", text)[1]
