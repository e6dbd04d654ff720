"""What is remembered of a student, and their rights over it."""
