"""The one LangGraph graph: its flows, its model clients and what the bot says."""
