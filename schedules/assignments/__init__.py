"""Assignments, and the work that students hand in for them."""
