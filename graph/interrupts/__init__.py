"""Prompts: the questions that the bot puts to people, and their answers."""
