"""Time: reading dates, laying out plans, and reminders."""
