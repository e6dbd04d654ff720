"""Text to vectors, by an endpoint or a local model."""
