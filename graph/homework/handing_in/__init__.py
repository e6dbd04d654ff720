"""A student's side of assignments: seeing what is due, handing in, and answering questions."""
