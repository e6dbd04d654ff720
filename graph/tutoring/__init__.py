"""Answering, coaching and handing a question to a tutor."""
