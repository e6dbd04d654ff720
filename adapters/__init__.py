"""The chat platforms' adapters, which translate to and from the `adapters.messages` types."""
