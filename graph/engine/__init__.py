"""Runs one event through the graph, and commits what it said and wrote."""
