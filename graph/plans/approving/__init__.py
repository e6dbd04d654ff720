"""The cards that wait for a tutor, and the decisions on one or on many."""
