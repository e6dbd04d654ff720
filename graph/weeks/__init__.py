"""Fills in each coming week of a running plan with reading, questions and instructions."""
