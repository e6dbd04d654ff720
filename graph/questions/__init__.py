"""Quiz questions: where they come from, how they are shown and how they are graded."""
