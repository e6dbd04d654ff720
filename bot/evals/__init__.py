"""`homeroom eval`: each suite is one module that returns results, and one command in `cli`."""
