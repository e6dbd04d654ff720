"""Tutors' notices: what is stored of them, and when each goes."""
