"""Changing, pausing, exporting or stopping a plan, and a tutor's plan for one student."""
