"""Study plans: asking for one, and changing it."""
