"""Files that take long to read hold up nobody but their senders."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from adapters.typeset import render
from knowledge.readers import pool
from tests.support.documents import book, photographed

pytestmark = pytest.mark.slow

SLOW, QUICK = b"A slow note on impulse.", b"A quick note on impulse."
ANSWER = "It works like this."
# A virus scanner that keeps any file with the word "slow" until its gate is opened.
SCANNER = """
import os, pathlib, sys, time
gate = pathlib.Path(__file__).with_name("open")
while b"slow" in open(sys.argv[1], "rb").read() and not gate.exists():
    time.sleep(0.05)
"""


@pytest.fixture
async def gate(school, model, tmp_path):
    (tmp_path / "scanner.py").write_text(SCANNER)
    await school.start(scan_command=f'"{sys.executable}" -S "{tmp_path / "scanner.py"}"')
    # With one shared thread, anything that waits in it silences the bot.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    yield tmp_path / "open"
    (tmp_path / "open").touch()


def send(school, student, content, **more):
    school.tg.say(student, "explain this", attach=("file", "note.txt", content), **more)


async def until(condition):
    async with asyncio.timeout(60):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return found


async def files_are(school, **counts):
    await until(lambda: school.app.services.library.readers.files == counts)


def children(word):
    found = []
    for child in psutil.Process().children(recursive=True):
        try:
            found += [child] if word in " ".join(child.cmdline()) else []
        except psutil.Error:
            continue
    return found


async def class_of(school, count):
    students = [school.tg.user(50 + number, f"Student {number}") for number in range(count)]
    for student in (school.student, school.classmate, *students):
        await school.say(student, "/help")
    return students


async def test_help_lines_and_answers_pass_a_crowd_of_files(school, gate):
    senders = await class_of(school, 5)
    for sender in senders:
        send(school, sender, SLOW)
    await files_are(school, reading=2, waiting=3)

    school.tg.say(school.student, "I want to kill myself")
    school.tg.say(school.classmate, "What is momentum?")
    await school.tg.wait_for("emergency", school.student)
    await school.tg.wait_for(ANSWER, school.classmate)

    gate.touch()
    for sender in senders:
        await school.tg.wait_for(ANSWER, sender)
    assert children("knowledge.readers.worker") == []


async def test_tutors_uploads_leave_a_reader_for_students(school, gate):
    library = school.app.services.library
    uploads = [
        asyncio.create_task(library.add(SLOW, f"{number}.md", None, f"telegram:{number}"))
        for number in range(3)
    ]
    await files_are(school, reading=2, waiting=1)

    send(school, school.student, QUICK)

    await school.tg.wait_for(ANSWER, school.student)
    gate.touch()
    assert [added.name for added in await asyncio.gather(*uploads)] == ["0.md", "1.md", "2.md"]


async def test_one_tutors_pile_of_files_leaves_a_reader_for_another(school, gate):
    library = school.app.services.library
    pile = [asyncio.create_task(library.add(SLOW, f"{n}.md", None, "telegram:3")) for n in "abc"]
    await files_are(school, reading=1, waiting=2)

    await library.add(QUICK, "other.md", None, "telegram:4")

    assert "other.md" in [hit.source for hit in await library.search("quick note impulse", [])]
    for upload in pile:
        upload.cancel()
    await asyncio.wait(pile)
    assert children("scanner.py") == []


async def test_stop_ends_the_reading(school, gate):
    send(school, school.student, SLOW)
    await until(lambda: children("scanner.py"))

    await school.whisper(school.student, "/stop")

    assert children("scanner.py") == []
    assert not any(ANSWER in message.text for message in school.tg.sent)


async def test_a_file_whose_turn_never_comes_is_named(school, gate, monkeypatch):
    for sender in await class_of(school, 2):
        send(school, sender, SLOW)
    await files_are(school, reading=2, waiting=0)
    monkeypatch.setitem(pool.WAIT_MINUTES, "chat", 0)

    send(school, school.student, QUICK)

    await school.tg.wait_for("note.txt was not read: so many files are waiting", school.student)


async def test_a_reader_that_is_killed_costs_one_file_and_says_so(school, model):
    school.tg.say(school.student, "讲一下这个", attach=("file", "力学.jpg", photographed(book(1))))
    [reader] = await until(lambda: children("knowledge.readers.worker"))
    reader.kill()

    await school.tg.wait_for("力学.jpg 读取中断", school.student)
    again = await school.whisper(school.student, "explain", attach=("file", "力学.pdf", book(3)))
    assert ANSWER in again.text


async def test_help_lines_pass_answers_that_wait_to_be_typeset(school, model, gate, monkeypatch):
    askers, typesetting, go_on = await class_of(school, 3), threading.Event(), threading.Event()
    compiler = render._compiler
    monkeypatch.setattr(
        render, "_compiler", lambda: (typesetting.set(), go_on.wait(), compiler())[2]
    )
    model.reply = r"It is $$\int_0^1 \frac{x^2}{1+x}\,dx$$"
    try:
        for asker in askers:
            school.tg.say(asker, "What is an integral?")
        await until(typesetting.is_set)

        school.tg.say(school.student, "I want to kill myself")
        await school.tg.wait_for("emergency", school.student)
    finally:
        go_on.set()
    for asker in askers:
        await school.tg.wait_for(lambda message: message.files, asker)
