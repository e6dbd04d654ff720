"""Marking, and the tools of tutors."""
