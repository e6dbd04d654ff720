"""The tutor model's turn: one call that reads a message, answers it and picks its actions."""
