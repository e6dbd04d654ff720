"""Platforms in, `adapters.messages` types out, and back."""
