"""Which rows are a person's, and how they are exported, erased and expired."""
