"""Looks for texts that hold the event loop or crash a reader."""
