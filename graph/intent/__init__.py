"""What a message wants, told with no model."""
