"""A study plan's calendar: laying it out, changing it and storing it."""
