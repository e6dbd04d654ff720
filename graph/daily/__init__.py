"""Today's tasks, checking in, reminders and progress."""
