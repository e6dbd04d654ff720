"""What is kept of a student: conversations, facts, coached problems and safety alerts."""
