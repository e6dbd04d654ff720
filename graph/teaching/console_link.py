"""/console: a tutor's one-time link to the web console, which is only ever sent in private."""

from urllib.parse import urlsplit

from adapters.messages import Chat, Outgoing
from graph.context.turn import Run
from graph.flow import Flow
from graph.state import CommonState
from memory.messaging import outbox
from memory.people import credentials, roster


async def console(state: CommonState, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    classes = await services.database.read(roster.real_classes)
    if turn.event.sender.anonymous:
        turn.say(turn.texts("signin_anonymous"))
        return
    if not any(services.teaches(turn.student, group.id) for group in classes):
        turn.say(turn.texts("signin_tutors_only"))
        return
    secret = credentials.new_secret()
    turn.write(credentials.issue, "link", turn.student.id, turn.now, secret=secret)
    text: str = turn.texts(
        "signin_link",
        link=credentials.link(services.public_url, secret),
        minutes=int(credentials.SECONDS["link"] // 60),
    )
    if urlsplit(services.public_url).hostname in ("127.0.0.1", "::1", "localhost"):
        text += "\n\n" + turn.texts("signin_local")
    private = turn.chat if turn.chat.private else Chat.private_with(turn.student.id)
    turn.send(Outgoing(private, text), name=outbox.SECRET)
    if not turn.chat.private:
        turn.say(turn.texts("signin_in_private"))


FLOW = Flow(nodes={"console": console}, secret=True)
