"""The files that came with a message, once they are downloaded."""

from adapters.messages import MessageReceived
from graph.context.turn import Turn
from memory.messaging import uploads
from memory.messaging.uploads import Upload


async def received(turn: Turn) -> list[Upload]:
    """The message's attachments. The next reply tells the student of any that failed."""
    event, texts = turn.event, turn.texts
    keys = [each.key for each in event.attachments] if isinstance(event, MessageReceived) else []
    if len(keys) > uploads.MAX_COUNT:
        turn.replies.preface.append(texts("upload_too_many", limit=uploads.MAX_COUNT))
    found = await turn.services.database.read(uploads.get, keys[: uploads.MAX_COUNT])
    for upload in found:
        if upload.problem:
            name, limit = upload_name(turn, upload), uploads.MAX_MEGABYTES
            turn.replies.preface.append(texts(f"upload_{upload.problem}", name=name, limit=limit))
    return [upload for upload in found if not upload.problem]


def upload_name(turn: Turn, upload: Upload) -> str:
    return (
        upload.name
        if upload.kind == "file" and upload.name
        else turn.texts.plain(f"upload_{upload.kind}")
    )
