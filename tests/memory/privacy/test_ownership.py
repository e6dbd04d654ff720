"""No table with a person's data escapes /export and /forget.

The tables are those of a migrated database, so one that the code does not know is noticed too.
A new table needs nothing here, unless it is a deliberate exception.
"""

import json
import re
import subprocess
import sys
import zlib

import pytest
from sqlalchemy import JSON, Boolean, Float, Integer, LargeBinary, MetaData, insert, select

from adapters import keys
from memory.privacy import erase, ownership
from tests.support.paths import ROOT

PERSON, BYSTANDER, CLASS = "telegram:1111", "telegram:2222", "telegram:-100"
MARKER = re.compile(r"zq\d+-\w+\.\w+")

NAMES_A_PERSON = re.compile(
    r"person|people|student|tutor|teacher|learner|user|owner|holder|sender|author|member|account"
    r"|_by$|_to$"
)
# These only sound like a person: a process, and a random id that linked accounts share.
NOBODY = {"leases.holder", "links.learner"}
LEADS_TO_A_PERSON = {"plan_id", "turn_id", "prompt_id", "event_key", "conversation"}

# Digests of sign-in secrets, which are of no use to their owner.
NOT_EXPORTED = {"credentials"}
# A secret's digest, and bookkeeping that nobody could read. Binary columns are left out too.
COLUMNS_NOT_EXPORTED = {"link_codes.code_hash", "links.learner", "recollections.terms"}
COLUMNS_NOT_EXPORTED |= {"alerts.copies"}
# The answers that a student is still working towards.
COLUMNS_NOT_EXPORTED |= {"problems.working", "work.answers"}
# Marks that no tutor has confirmed. Those of returned work are given: see the tests of handing in.
COLUMNS_NOT_EXPORTED |= {"hand_ins.proposal", "hand_ins.marks"}
# Of a message, only the words are given.
ONLY_WORDS = {"inbox": "event", "outbox": "message", "prompts": "prompt"}
# Rows that stay with no owner, and the columns that they keep: an event's key, so that it is not
# handled again, and the class's record of what was done to its materials.
LEFT_BEHIND = {
    "inbox": {"key", "claim", "worker"},
    "material_log": {"scope", "name", "sha256", "outcome"},
}

# `ownership` comes first and alone: every process that exports or erases has imported that much.
ALONE = """
import json, sys
from memory.privacy import ownership
known = list(ownership.tables())
from memory.db.database import Database
from tests.memory.privacy import test_ownership
print(json.dumps([known, Database(sys.stdin.read()).write_blocking(test_ownership.escapes)]))
"""


def reflect(sql):
    found = MetaData()
    found.reflect(sql)
    return {table.name: table for table in found.sorted_tables if table.name != "alembic_version"}


def personal(sql):
    return {name: t for name, t in reflect(sql).items() if name not in ownership.IMPERSONAL}


def signed(sql):
    """The impersonal tables that say which tutor made a row."""
    tables = (table for name, table in reflect(sql).items() if name in ownership.IMPERSONAL)
    return [table for table in tables if any(each.name.endswith("_by") for each in table.c)]


def names_a_person(column):
    is_flag = isinstance(column.type, Boolean)
    return bool(NAMES_A_PERSON.search(column.name)) and str(column) not in NOBODY and not is_flag


def marker(person, column):
    return f"zq{keys.Key.parse(person).id}-{column}"


def markers(value):
    return set(MARKER.findall(repr(value)))


def mentions(table):
    """The columns that name a second person, such as the tutor who decided."""
    naming = [column.name for column in table.c if names_a_person(column)]
    owner = "person_id" if "person_id" in naming else next(iter(naming), None)
    return [name for name in naming if name != owner or name.endswith(("_by", "_to"))]


def value_for(column, person, other):
    """A marker wherever one fits, and otherwise the least that makes the row this person's."""
    own_id, words = keys.Key.parse(person).id, marker(person, column)
    private = keys.private_chat(person)
    shaped = {
        "problems.problem": {"text": words, "topic": "", "parts": []},
        "people.id": person,
        "inbox.conversation": f"{private}/{own_id}",
        "inbox.event": {"kind": "message", "sender": {"id": own_id}, "text": words},
        "outbox.chat_key": private,
        "outbox.message": {"text": words, "mentions": []},
        "outbox.message_ids": [],
        "prompts.prompt": {"text": words, "answerer": person},
        "alerts.copies": [words],
    }
    if str(column) in shaped:
        return shaped[str(column)]
    for key in column.foreign_keys:
        return value_for(key.column, person, other)
    if names_a_person(column):
        return other if column.name in mentions(column.table) else person
    by_name = {"class_id": CLASS, "plan_id": marker(person, "plans.id")}
    by_type = {
        JSON: {"text": words},
        LargeBinary: zlib.compress(words.encode()),
        Boolean: False,
        Integer: int(own_id),
        Float: 1.0,
    }
    typed = (value for kind, value in by_type.items() if isinstance(column.type, kind))
    return by_name.get(column.name, next(typed, words))


def plant(sql):
    """A row for each of two classmates in every personal table."""
    for table in [*personal(sql).values(), *signed(sql)]:
        for pair in [(PERSON, BYSTANDER), (BYSTANDER, PERSON)]:
            sql.execute(insert(table), {each.name: value_for(each, *pair) for each in table.c})


def undeclared(sql):
    known, found = ownership.tables(), reflect(sql)
    for name in sorted({*known, *ownership.IMPERSONAL} - set(found)):
        yield f"{name}: no migration makes it"
    for name, table in found.items():
        if name in ownership.IMPERSONAL:
            for column in table.c:
                refers = {key.column.table.name for key in column.foreign_keys}
                leads = column.name in LEADS_TO_A_PERSON or refers - set(ownership.IMPERSONAL)
                if leads or (names_a_person(column) and not column.name.endswith("_by")):
                    yield f"{name}: declared impersonal, but has {column.name}"
        elif name not in known:
            yield f"{name}: not imported in memory.tables"
        elif ownership.rows_of(known[name], [PERSON]) is None:
            yield f"{name}: neither declared impersonal nor anyone's"


def unexported(sql):
    given = ownership.export(sql, [PERSON], tutors=())
    for name, table in personal(sql).items():
        rows = given.get(name, [])
        if BYSTANDER in repr(rows) or marker(BYSTANDER, "") in repr(rows):
            yield f"{name}: /export gives something of the bystander's"
        if name in NOT_EXPORTED:
            if rows:
                yield f"{name}: /export gives what it should withhold"
        elif not rows:
            yield f"{name}: /export lacks the row"
        else:
            columns = [table.c[ONLY_WORDS[name]]] if name in ONLY_WORDS else table.c
            for column in columns:
                planted = markers(value_for(column, PERSON, BYSTANDER))
                withheld = str(column) in COLUMNS_NOT_EXPORTED or column.type.python_type is bytes
                if not withheld and not planted <= markers(rows):
                    yield f"{name}: /export lacks {column.name}"


def unerased(sql):
    tables = personal(sql)

    def rows(table):
        return [dict(row) for row in sql.execute(select(table)).mappings()]

    who = erase.subject(sql, [PERSON], (), str)
    erase.erase(sql, who, marker(PERSON, "inbox.key"), 2.0, "2027-03-01", lambda saved: saved)
    for name, table in tables.items():
        spared = {each.name: value_for(each, BYSTANDER, erase.FORGOTTEN) for each in table.c}
        held = rows(table)
        rest = [row for row in held if row != spared]
        if spared not in held:
            yield f"{name}: /forget does not leave the bystander's row, less the person's id"
        kept = {marker(PERSON, f"{name}.{column}") for column in LEFT_BEHIND.get(name, ())}
        if len(rest) > (name in LEFT_BEHIND) or markers(rest) - kept or PERSON in repr(rest):
            yield f"{name}: /forget leaves something behind"
    for table in signed(sql):
        if len(rows(table)) != 2 or PERSON in repr(rows(table)):
            yield f"{table.name}: /forget does not leave its rows, less the person's id"


def escapes(sql):
    """Every way in which a table escapes, in words."""
    plant(sql)
    return [*undeclared(sql), *unexported(sql), *unerased(sql)]


def test_every_table_is_impersonal_or_is_exported_and_erased(any_database):
    assert any_database.write_blocking(escapes) == []


@pytest.mark.slow
def test_that_holds_without_the_imports_of_other_tests(any_database):
    done = subprocess.run(
        [sys.executable, "-c", ALONE],
        input=any_database.engine.url.render_as_string(hide_password=False),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
    )
    assert done.returncode == 0, done.stderr
    known, escaped = json.loads(done.stdout)
    assert set(known) == set(any_database.read_blocking(reflect))
    assert escaped == []


def escapes_after(database, statement):
    database.write_blocking(lambda sql: sql.exec_driver_sql(statement))
    return database.write_blocking(escapes)


def test_the_check_notices_a_table_that_the_code_does_not_know(any_database):
    assert escapes_after(any_database, "CREATE TABLE diary (person_id TEXT, entry TEXT)") == [
        "diary: not imported in memory.tables",
        "diary: /export lacks the row",
        "diary: /forget leaves something behind",
    ]


def test_the_check_notices_a_person_in_a_table_declared_impersonal(database):
    assert escapes_after(database, "ALTER TABLE documents ADD COLUMN student TEXT") == [
        "documents: declared impersonal, but has student"
    ]


def test_the_check_notices_a_column_that_the_code_does_not_know(database):
    found = escapes_after(database, "ALTER TABLE facts ADD COLUMN note TEXT")
    assert found == ["facts: /export lacks note"]


@pytest.mark.parametrize(
    ("whose", "expected"),
    [
        ([], "attempts: /forget leaves something behind"),
        ([PERSON, BYSTANDER], "attempts: /export gives something of the bystander's"),
        ([PERSON, BYSTANDER], "attempts: /forget does not leave the bystander's row"),
    ],
)
def test_the_check_notices_too_few_rows_or_too_many(database, monkeypatch, whose, expected):
    rows_of = ownership.rows_of
    monkeypatch.setattr(
        ownership, "rows_of", lambda t, ids: rows_of(t, whose if t.name == "attempts" else ids)
    )
    assert expected in "\n".join(database.write_blocking(escapes))
