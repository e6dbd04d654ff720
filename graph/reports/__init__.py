"""What tutors are told of a class or a student, and the drafts of reports for parents."""
