"""Marking what is handed in, returning it once a tutor confirms, and the class's results."""
