"""The tutor's side of an assignment: setting, announcing, changing and collecting it."""
