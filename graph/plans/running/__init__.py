"""Putting a plan in force, and keeping a class's copies and a student's plans in step."""
