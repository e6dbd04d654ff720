"""The application: settings, command line, message pipeline, web console and their wiring."""

from memory import old_names

old_names.install()
