"""Class materials: reading files into passages and questions, and searching them."""

from memory import old_names

old_names.install()
