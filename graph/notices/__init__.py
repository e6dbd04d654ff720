"""A tutor's notices to a class: now, later or on a schedule, and who has acknowledged them."""
