"""Reads class lists and exam marks from spreadsheets as teachers keep them."""
