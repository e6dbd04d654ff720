"""The main model's part of a turn: one call reads a message, answers it and picks actions."""
