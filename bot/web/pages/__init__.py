"""The console's pages, and the routes for operations."""
