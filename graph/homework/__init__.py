"""Homework and class tests: setting them, handing them in and marking them."""
