"""Quizzes and the mistake book."""
