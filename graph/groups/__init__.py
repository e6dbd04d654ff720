"""Which groups are classes, and who their tutors are."""
