from dataclasses import replace

from memory.tables.core import ALERT_PURPOSE, DISTIL_PURPOSE
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import AlertPayload, CardPayload, DistilPayload, Purpose, PushPayload

MEI = timer_store.Addressee("telegram:1", "telegram:-100", {}, "UTC")
PUSH = timer_store.new(Purpose.REGULAR, MEI, id="push", due_at=50, created_at=10, plan_id="plan")


def test_memory_spells_the_purposes_the_same_way():
    assert (ALERT_PURPOSE, DISTIL_PURPOSE) == (Purpose.ALERT, Purpose.DISTIL)


def test_a_timer_holds_a_plain_string_whether_it_is_given_one_or_a_purpose():
    snoozes = [push_policy.once(PUSH, given, 90, 50) for given in ("snooze", Purpose.SNOOZE)]

    assert [repr(each.purpose) for each in (PUSH, *snoozes)] == ["''", "'snooze'", "'snooze'"]


def test_a_delayed_push_remembers_when_it_was_first_due():
    retry = push_policy.once(PUSH, Purpose.RETRY, 90, 50)

    assert (retry.due_at, retry.created_at) == (90, 50)
    assert PushPayload.of(retry) == PushPayload.of(PUSH) == PushPayload(first_due=50)


def test_a_card_is_stored_as_its_plan_and_version():
    card = CardPayload("plan", 12)

    assert card.text == "plan/12"
    assert CardPayload.of(replace(PUSH, text=card.text)) == card


def test_an_alert_is_stored_as_a_json_list_and_the_time_that_it_was_queued():
    alert = AlertPayload(["a/telegram:9", "b"], queued_at=7)

    assert alert.text == '["a/telegram:9", "b"]'
    assert AlertPayload.of(replace(PUSH, text=alert.text, created_at=alert.created_at)) == alert


def test_a_conversation_with_slashes_is_read_back_from_a_summary_timers_id():
    summary = DistilPayload("qq:5//1", "soon")

    assert (summary.id, summary.topic) == ("distil/soon/qq:5//1", "distil qq:5//1")
    assert DistilPayload.from_id(summary.id) == summary
