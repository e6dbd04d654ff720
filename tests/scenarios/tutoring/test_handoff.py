QUESTION = "Why do quokkas seem to smile?"
REPLY = "Quokkas seem to smile because of the shape of their jaws."


async def test_a_tutors_reply_reaches_the_student_and_then_the_next_one(school):
    stuck = await school.say(school.student, f"/ask {QUESTION}")
    card = await school.press(school.student, stuck, "Ask my tutor")
    assert (QUESTION in card.text, "couldn't find" in card.text, card.notified) == (True, True, [3])
    assert "Only a tutor" in await school.press(school.classmate, card, "I'll take it")
    await school.start()
    writing = await school.press(school.tutor, card, "I'll take it")
    reply, offer = await school.after(lambda: school.post(school.tutor, REPLY, reply_to=writing))
    assert (REPLY in reply.text, reply.notified) == (True, [1])
    await school.press(school.tutor, offer, "Save to materials")
    assert REPLY in (await school.say(school.classmate, "/ask why does a quokka smile?")).text


async def test_a_private_question_reaches_neither_the_group_nor_the_materials(school):
    await school.say(school.student, "hello")
    await school.whisper(school.tutor, "hello")
    await school.whisper(school.student, f"/tutor {QUESTION} marker-9")
    [card] = [message for message in school.tg.sent if message.chat_id == 3 and message.buttons]
    await school.press(school.tutor, card, "I'll take it")
    await school.press(school.tutor, await school.whisper(school.tutor, REPLY), "Save to materials")
    assert REPLY in (await school.say(school.classmate, f"/ask {QUESTION}")).text
    assert {message.chat_id for message in school.tg.sent if "marker-9" in message.text} == {1, 3}


async def test_a_second_not_helpful_offers_the_tutor_and_a_dropped_claim_comes_back(school):
    for expected in ([], ["Ask my tutor"]):
        answer = await school.say(school.student, "What is momentum?")
        offer = await school.press(school.student, answer, "👎 Not helpful")
        assert offer.buttons == expected
    card = await school.press(school.student, offer, "Ask my tutor")
    await school.press(school.tutor, card, "I'll take it")
    [again] = await school.skip(days=1, minutes=1)
    assert again.buttons == ["I'll take it"]
    assert any("No tutor has answered" in message.text for message in await school.skip(days=8))


async def test_a_question_waits_once_and_talk_to_the_class_is_not_taken_for_its_reply(school):
    card = await school.say(school.student, f"/tutor {QUESTION}")
    assert "already" in (await school.say(school.student, f"/tutor {QUESTION}")).text
    await school.press(school.tutor, card, "I'll take it")
    for text in ("Bring calculators tomorrow", "It follows from $x^2$"):
        [asked] = await school.after(lambda t=text: school.tg.say(school.tutor, t, school.group))
        assert "Was that your reply" in asked.text
    await school.press(school.tutor, asked, "Send it")
    [reply] = [message.text for message in school.tg.sent if "👩‍🏫" in message.text]
    assert "It follows from x²" in reply
