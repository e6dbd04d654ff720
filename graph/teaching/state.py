"""The keys of the graph's state that marking and the tutors' tools use."""

from graph.state import CommonState


class TeachingState(CommonState, total=False):
    # What /mark or /prepare was asked for, while the rest is awaited.
    brief: str
    # The class whose materials are being changed, and the keys of the files to add.
    class_id: str
    uploads: list[str]
