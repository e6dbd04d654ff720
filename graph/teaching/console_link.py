"""/console: a tutor's one-time link to the web console, which is only ever sent in private."""

from urllib.parse import urlsplit

from adapters.messages import Chat, Outgoing
from graph.state import State
from graph.turn import Run
from memory.messaging import outbox
from memory.people import credentials, roster


async def console(state: State, runtime: Run) -> None:
    turn, services = runtime.context, runtime.context.services
    classes = await services.database.read(roster.all_classes)
    if turn.event.sender.anonymous:
        turn.say(turn.texts("console_anonymous"))
        return
    real = (group for group in classes if not group.id.startswith(roster.REHEARSAL))
    if not any(services.teaches(turn.student, group.id) for group in real):
        turn.say(turn.texts("console_tutors_only"))
        return
    secret = credentials.new_secret()
    turn.write(credentials.issue, "link", turn.student.id, turn.now, secret=secret)
    text: str = turn.texts(
        "console_link",
        link=credentials.link(services.public_url, secret),
        minutes=int(credentials.SECONDS["link"] // 60),
    )
    if urlsplit(services.public_url).hostname in ("127.0.0.1", "::1", "localhost"):
        text += "\n\n" + turn.texts("console_local")
    private = (
        turn.chat if turn.chat.private else Chat(turn.chat.platform, turn.person.id, private=True)
    )
    turn.send(Outgoing(private, text), name=outbox.SECRET)
    if not turn.chat.private:
        turn.say(turn.texts("console_in_private"))


NODES = (console,)
