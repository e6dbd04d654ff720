"""The class's calendar in a chat: showing it, and a tutor's changes to it."""
