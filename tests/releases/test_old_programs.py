"""Programs as they were written for 0.1.0, run against today's code."""

import dataclasses

from graph.flows import talk
from graph.runner import Runner
from graph.turn import Services, Turn
from memory.roster import Profile

from adapters.messages import Chat, MessageReceived, Person
from graph import papers
from graph.state import State

CHAT = Chat("telegram", "1", private=True)


def as_released(services, **changes):
    """Built with only the arguments that 0.1.0 had."""
    names = [each.name for each in dataclasses.fields(services) if not each.kw_only]
    return Services(**{name: getattr(services, name) for name in names} | changes)


async def test_a_turn_that_a_program_builds_runs_through_the_graph(school):
    services = as_released(school.app.services)
    event = MessageReceived(event_id="1", chat=CHAT, sender=Person("1", "A"), text="/帮助")
    turn = Turn(services, event, Profile("telegram:1"), CHAT, "en", preface=["Before."])
    turn.postscript.append("After.")
    turn = dataclasses.replace(turn, intent="other")

    await Runner(services).run(turn, "thread", State(text=event.text))

    [sent] = turn.sent
    assert sent.startswith("Before.") and "/plan" in sent and "After." in sent
    assert turn.chats == {CHAT.key}
    assert turn.prompt("Why?", [turn.option("cancel")])["options"] == [["cancel", "Cancel"]]


async def test_an_observer_reads_the_engines_turns_by_their_old_attributes(school):
    seen = []

    def observe(turn, outcome):
        seen.append((outcome, turn.intent, turn.class_ids, turn.may_show("other"), turn.said[0]))

    # The services are frozen.
    object.__setattr__(school.app.services, "observe", observe)
    await school.say(school.student, "/ask What is momentum?")

    [(*found, said)] = seen
    assert found == ["done", "academic", ["telegram:-100"], False]
    assert "mass times velocity" in said


async def test_renamed_attributes_and_lists_of_nodes_are_still_there(school):
    assert school.app.courier.lanes is school.app.delivery.tasks
    assert school.app.dispatcher.foreman is None
    assert papers.documents.plan_ics is papers.plan_ics
    assert list(talk.NODES) == [talk.chat, talk.help, talk.new]
