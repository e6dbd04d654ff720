"""Holds a flow's checkpoint while it runs, and turns a paused one into the bytes that SQL keeps.

This lets a checkpoint be committed in the same transaction as the message that shows its prompt.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    PendingWrite,
)


@dataclass(slots=True)
class _Thread:
    latest: tuple[Checkpoint, CheckpointMetadata] | None = None
    # By checkpoint, then by task and place.
    writes: dict[str, dict[tuple[str, int], PendingWrite]] = field(default_factory=dict)


class Saver(BaseCheckpointSaver[str]):
    """Holds checkpoints unencoded. LangGraph's own saver would encode each one three times."""

    def __init__(self) -> None:
        super().__init__()
        self._threads: dict[str, _Thread] = {}

    def take(self, thread_id: str) -> bytes:
        saved = self.get_tuple(_config(thread_id))
        assert saved is not None
        kind, data = self.serde.dumps_typed(
            [saved.checkpoint, saved.metadata, saved.pending_writes]
        )
        return kind.encode() + b":" + data

    def restore(self, thread_id: str, saved: bytes) -> None:
        kind, _, data = saved.partition(b":")
        checkpoint, metadata, writes = self.serde.loads_typed((kind.decode(), data))
        self._threads[thread_id] = _Thread((checkpoint, metadata))
        config = _config(thread_id, checkpoint["id"])
        for task in {write[0] for write in writes}:
            self.put_writes(
                config, [(name, value) for by, name, value in writes if by == task], task
            )

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        thread_id = config["configurable"]["thread_id"]
        thread = self._threads.get(thread_id)
        if thread is None or thread.latest is None:
            return None
        checkpoint, metadata = thread.latest
        writes = list(thread.writes.get(checkpoint["id"], {}).values())
        return CheckpointTuple(
            _config(thread_id, checkpoint["id"]), checkpoint, metadata, None, writes
        )

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        kept = self._thread(config).writes.setdefault(config["configurable"]["checkpoint_id"], {})
        for index, (channel, value) in enumerate(writes):
            place = task_id, WRITES_IDX_MAP.get(channel, index)
            if channel in WRITES_IDX_MAP or place not in kept:
                kept[place] = task_id, channel, value

    def delete_thread(self, thread_id: str) -> None:
        self._threads.pop(thread_id, None)

    def get_next_version(self, current: str | None, channel: None) -> str:
        return f"{int(current.partition('.')[0]) + 1 if current else 1:032}"

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self.get_tuple(config)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        self._thread(config).latest = checkpoint, metadata
        return _config(config["configurable"]["thread_id"], checkpoint["id"])

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self.put_writes(config, writes, task_id)

    def _thread(self, config: RunnableConfig) -> _Thread:
        return self._threads.setdefault(config["configurable"]["thread_id"], _Thread())


def _config(thread_id: str, checkpoint_id: str = "") -> RunnableConfig:
    place = {"thread_id": thread_id, "checkpoint_ns": "", "checkpoint_id": checkpoint_id}
    return RunnableConfig(configurable=place)
