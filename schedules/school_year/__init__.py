"""A class's calendar: its terms, holidays and make-up days, and what they mean for a plan."""
