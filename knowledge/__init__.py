"""Class materials: files to passages, and search."""
