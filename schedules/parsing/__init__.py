"""Reads dates, times, reminders and plan requests from typed text, with no SQL and no model."""
