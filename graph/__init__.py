"""The one LangGraph graph: its flows, its model clients and what the bot says."""

from memory import old_names

old_names.install()
