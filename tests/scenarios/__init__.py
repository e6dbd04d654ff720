"""The whole product as students and tutors use it, in one folder for each feature."""
