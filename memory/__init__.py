"""What Homeroom keeps: SQL tables and migrations, session memory and paused flows."""

from memory import old_names

old_names.install()
