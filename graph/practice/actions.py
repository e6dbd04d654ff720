"""Quizzes and the mistake book, as actions."""

from pydantic import Field

from graph.actions.arguments import Arguments, Redirect, Refusal
from graph.actions.declaration import Action, Step
from graph.context.turn import Turn
from graph.flow import Flow
from graph.practice import quiz_request, selection
from graph.practice.state import PracticeState
from graph.texts import shorten


class _Quiz(Arguments):
    topic: str = Field("", max_length=200)
    count: int | None = None


class _TutorsQuiz(_Quiz):
    for_class: bool = Field(
        False, description="One live question to the group; for more, set_assignment"
    )


async def _quiz(turn: Turn, given: _Quiz) -> list[Step]:
    texts, topic = turn.texts, given.topic
    if given.count is not None and not 1 <= given.count <= quiz_request.MAX_COUNT:
        raise Refusal(texts("quiz_count", limit=quiz_request.MAX_COUNT))
    for_class = isinstance(given, _TutorsQuiz) and given.for_class
    if not await selection.has_any(turn, topic):
        if not for_class:
            raise Redirect(turn.instructions("quiz_lacking"))
        raise Refusal(texts("quiz_none_on" if topic else "quiz_none", topic=shorten(topic, 60)))
    if not for_class:
        return [Step(PracticeState(flow="quiz", quiz={"topic": topic, "count": given.count}))]
    if (given.count or 1) > 1:
        return [Step(PracticeState(flow="class_test", quiz={"topic": topic, "count": given.count}))]
    if turn.chat.private:
        raise Refusal(texts("poll_in_group"))
    change = texts("will_poll", topic=topic or texts.plain("any_topic"))
    return [Step(PracticeState(flow="poll", quiz={"topic": topic}), change, reaches_others=True)]


def _reads_quiz(_turn: Turn, text: str) -> bool:
    return quiz_request.read(text).is_short


FLOW = Flow(
    actions=(
        Action(
            name="quiz",
            node="quiz",
            description="A marked quiz on the class's materials.",
            arguments=_Quiz,
            tutor_arguments=_TutorsQuiz,
            prepare=_quiz,
            commands=("quiz", "测验", "考考我"),
            takes_text=True,
            keywords=True,
            reads=_reads_quiz,
            counts=True,
            intent="academic",
        ),
        Action(
            name="redo_mistakes",
            node="review",
            description="",
            commands=("review", "复习"),
            intent="academic",
        ),
        Action(
            name="mistake_book",
            node="mistakes",
            description="a topic, pdf or anki",
            commands=("mistakes", "错题本", "错题"),
            takes_text=True,
            keywords=True,
            intent="academic",
        ),
    ),
)
