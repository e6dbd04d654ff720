"""What Homeroom keeps: SQL tables and migrations, session memory and paused flows."""
