"""The daily brief: what needs a tutor today, across all their classes."""
