"""Importing a class list or exam marks from a spreadsheet, and the exams that are kept."""
