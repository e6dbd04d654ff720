"""The readers of messages, times and maths on odd and very long texts. Speed is a benchmark's."""

import random
from datetime import date

import pytest

from adapters.text import plain
from benchmarks.fuzz import readers
from benchmarks.fuzz.inputs import VOCABULARIES, phrase
from graph import checks, maths
from graph.learner import fact_rules
from graph.practice import grading, question_text
from schedules.parsing.plan_changes import read_changes
from schedules.parsing.plan_request import read_plan_request
from schedules.parsing.reminder import read_reminder
from schedules.parsing.short_answers import read_date, read_minutes

TODAY = readers.TODAY


@pytest.mark.slow
async def test_no_reader_raises_on_random_odd_words():
    chance, raised = random.Random(1), []
    for name, reader in readers.READERS.items():
        for _ in range(30):
            words = phrase(chance, chance.choice(VOCABULARIES)).replace("\ud800", "")[:500]
            try:
                await readers.run(reader, chance.choice(reader.frames).replace("…", words))
            except Exception as error:
                raised.append((name, words, error))
    assert not raised


def test_hedges_are_dropped_only_at_the_ends_of_an_answer():
    assert grading.unhedged("i think its 2" + "?" * 50) == "2"
    assert grading.unhedged(text := "x" + "?" * 7998 + "z") == text
    assert grading.chosen(readers.CHOICE, "应该是B吧" + "？" * 30) == "B"


@pytest.mark.parametrize("filler", ["-" * 15_900, "\n" * 15_900, "." * 15_900], ids="-n.")
async def test_a_slip_and_a_leak_are_found_after_a_long_run(filler):
    reply = f"Look:\n{filler}\nSo 6 * 7 = 43."
    assert (await maths.claims(reply)).wrong == ["6 * 7 = 43"]
    assert (await checks.check_locally("What is 6 * 7?", reply, [])).outcome == "failed"
    assert await maths.leaks(reply, "43", "What is the sum?")
    assert not await maths.leaks(reply, "44", "What is the sum?")


async def test_maths_beyond_its_limits_is_said_to_be_unknown():
    assert "500 characters" in await maths.calculate("1" + "…" * 400)
    assert (await maths.check_work("Solve 2x = 8", "x=4," * 300)).verdict == "unknown"
    assert await maths.same("9^9^9^9", "1") is None


@pytest.mark.parametrize("rest", ["and so on " * 700, "x, " * 200], ids=["long", "many clauses"])
def test_what_is_not_read_of_a_plan_request_or_feedback_is_reported(rest):
    request = read_plan_request(f"calculus, 45 minutes a day, {rest}, Sundays off", TODAY)
    assert (request.subjects[0], request.minutes, request.rest_days) == ("calculus", 45, ())
    assert request.unread.endswith("Sundays off")
    changes = read_changes(f"45 minutes a day, {rest}, Sundays off", TODAY, 60)
    assert (changes.minutes, changes.rest_days) == (45, ())
    assert changes.unread.endswith("Sundays off")


@pytest.mark.parametrize("length", ["31 weeks", "3 months"])
def test_a_length_past_the_end_of_the_calendar_stops_there(length):
    assert read_plan_request(f"maths for {length} from 9999-12-31", TODAY).end == date.max


def test_a_long_text_is_never_taken_for_a_short_answer_or_cut_into_a_reminder():
    assert read_date("7 June" + " please" * 5, TODAY) == date(2027, 6, 7)
    assert read_date("7 June" + " " * 7000 + "no", TODAY) is None
    assert read_minutes("9" * 5000) is None
    request = read_reminder(text := "at 7pm " + "revise " * 1000, readers.NOW)
    assert (request.text, request.times) == (text, ())


def test_a_message_whose_end_was_not_read_is_not_only_facts():
    text = "I'm in year 9. " * 200 + "I feel awful."
    assert fact_rules.read(text)[0] == ("grade", "year 9")
    assert not fact_rules.is_plain(text)


def test_formulas_are_kept_after_unclosed_ones_and_with_line_breaks():
    rows = r"\[\begin{cases}x_1\\[2pt]y_1\end{cases}\]"
    assert question_text.literal("\\[" * 4000 + f" {rows}").endswith(rows)
    assert plain("\\(" * 4000 + r" \(x^2\)").endswith(" x²")


@pytest.mark.parametrize(
    "table",
    [
        f"|{'a' * 2000}|b|c|\n|-|-|-|\n" + "|1|2|3|\n" * 50,
        "|a" * 200 + "\n" + "|-" * 200 + "\n|1" * 50,
    ],
    ids=["long heading", "short rows"],
)
def test_a_table_does_not_grow_out_of_all_proportion(table):
    shown = plain(table)
    assert shown.count("1") == 50
    assert len(shown) < 2 * len(table)
