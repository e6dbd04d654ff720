"""A cheap first check that drops group messages which do not concern the bot, as most do not."""

from sqlalchemy import Connection, text

from adapters.messages import MessageReceived, clean
from graph.daily import check_in_words
from graph.intent import hand_in_rule
from graph.interrupts.options import named_option
from graph.plans.running.class_members import STRANGER
from graph.practice.class_poll import as_vote
from graph.state import Prompt
from memory.db.database import Database
from memory.messaging import interrupts
from schedules.parsing.notice_request import says_got_it

PROMPTS_KEPT = 10_000

# Selects the id of each prompt that is open to the sender, plus "" if the class keeps messages or
# does not know the sender yet. It is raw SQL so that SQLite's driver can run it
# directly. `|| ''` keeps SQLite off the index on status, so that it uses the chat's index.
_GLANCE = """
SELECT '' FROM classes
WHERE id = :chat AND {keeps}
UNION ALL
{stranger}
UNION ALL
{open} AND outbox.offered_to IS NULL
UNION ALL
{open} AND outbox.offered_to = :who
"""
_OPEN = """
SELECT prompts.id FROM outbox JOIN prompts ON prompts.id = outbox.prompt_id
WHERE outbox.chat_key = :chat AND outbox.prompt_id > '' AND prompts.status || '' = 'open'
"""
_ON_SQLITE = _GLANCE.format(
    open=_OPEN, stranger=STRANGER, keeps="json_extract(options, '$.keeps_messages')"
)
_ON_POSTGRESQL = text(
    _GLANCE.format(open=_OPEN, stranger=STRANGER, keeps="options ->> 'keeps_messages' = 'true'")
)


class GroupFilter:
    """Queries SQL for every message, as other processes also open prompts and change settings."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # A prompt never changes, so each is read once.
        self._prompts: dict[str, Prompt] = {}

    async def may_matter(self, event: MessageReceived, chat_key: str) -> bool:
        """False only if it is no check-in or hand-in, answers no prompt, and is not kept."""
        if event.answers or event.reply_to or "#" in event.text or check_in_words.read(event.text):
            return True
        if says_got_it(event.text):
            return True
        if event.attachments and (not event.text or hand_in_rule.says_so(event)):
            return True
        open_ids = await self._glance({"chat": chat_key, "who": event.person_key})
        if "" in open_ids:
            return True
        for prompt_id in open_ids:
            prompt = self._prompts.get(prompt_id) or await self._read(prompt_id)
            if prompt and _may_answer(event, prompt):
                return True
        return False

    async def _glance(self, values: dict[str, str]) -> list[str]:
        if not self._database.embedded:
            return await self._database.read(lambda sql: list(sql.scalars(_ON_POSTGRESQL, values)))
        # SQLite reads never wait for a lock, and a thread would cost far more than this query.
        return self._database.read_blocking(_on_sqlite, values)

    async def _read(self, prompt_id: str) -> Prompt | None:
        stored = await self._database.read(interrupts.get, prompt_id)
        if stored is None:
            return None
        if len(self._prompts) >= PROMPTS_KEPT:
            del self._prompts[next(iter(self._prompts))]
        whole = stored.prompt
        self._prompts[prompt_id] = Prompt(
            text="",
            options=whole["options"],
            accepts=whole["accepts"],
            answerer="" if whole.get("each_of") else whole["answerer"],
            class_id=None,
            language="",
            lasts=0,
        )
        return self._prompts[prompt_id]


def _on_sqlite(sql: Connection, values: dict[str, str]) -> list[str]:
    cursor = sql.connection.cursor()
    cursor.execute(_ON_SQLITE, values)
    return [row[0] for row in cursor.fetchall()]


def _may_answer(event: MessageReceived, prompt: Prompt) -> bool:
    if prompt["answerer"] and prompt["answerer"] != event.person_key:
        return False
    return (
        bool(prompt["accepts"])
        or named_option(prompt, as_vote(prompt, clean(event.text))) is not None
    )
