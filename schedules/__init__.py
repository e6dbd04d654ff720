"""Dates and scheduling: parsing typed times, study plans, progress and timers."""

from memory import old_names

old_names.install()
