"""The /stop node: cancels the events that intake halted when the command arrived."""

from adapters.messages import MessageReceived, load_event
from graph.context.turn import Run
from graph.flow import Flow
from graph.plans.subcommands import OF_CLASS
from graph.practice import drill
from graph.state import CommonState
from memory.learner import session
from memory.messaging import inbox, interrupts, outbox, uploads


async def stop(state: CommonState, runtime: Run) -> CommonState:
    turn = runtime.context
    conversation = turn.event.conversation
    halted = await turn.services.database.read(inbox.waiting, conversation, "halted")
    rest = (
        "".join(turn.event.text.split(maxsplit=1)[1:])
        if isinstance(turn.event, MessageReceived)
        else ""
    )
    if not halted and OF_CLASS.search(rest):
        turn.later.append(CommonState(flow="end_plan", text=rest))
        return {"intent": "other"}
    if not halted and (ending := await drill.ending(turn)):
        # A bare "stop" or "停止" may be the answer to a word, which the model can tell.
        words = turn.event.text if isinstance(turn.event, MessageReceived) else "/"
        for_model = turn.models.has("main") and "/" not in words
        turn.incoming.own_words = words * for_model
        turn.later.append(CommonState(flow="converse", text=words) if for_model else ending)
        return {"intent": "other"}
    for event in (load_event(item.event) for item in halted):
        turn.write(inbox.mark, event.key, "cancelled")
        turn.write(interrupts.reopen, event.key)
        turn.write(outbox.end_draft, f"{event.key}/draft")
        if isinstance(event, MessageReceived):
            turn.write(uploads.discard, [each.key for each in event.attachments])
            said = session.Exchange(
                event_key=event.key, intent="other", said=event.text, replied=""
            )
            turn.write(
                session.record, conversation, event.person_key, said, turn.now, status="cancelled"
            )
    turn.replies.draft_of = halted[0].key if halted else ""
    turn.allowance.spent.requests += len(halted)
    turn.say(turn.texts("stopped" if halted else "nothing_to_stop"))
    return {"intent": "other"}


FLOW = Flow(nodes={"stop": stop})
