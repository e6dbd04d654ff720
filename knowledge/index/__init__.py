"""Search over the materials, by keyword and by meaning."""
