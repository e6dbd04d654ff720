"""/roster: showing who is in a class, and correcting roles and matches."""
