"""Reading feedback on a plan, and applying it."""
