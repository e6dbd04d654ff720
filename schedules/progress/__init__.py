"""How a student is doing: plan progress, mastery and the mistake book."""
