"""Builds the objects and runs them: settings, CLI, dispatch, delivery and web."""
