"""What the pages and the API routes for assignments share."""
