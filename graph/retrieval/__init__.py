"""What is looked up for a model: passages, web pages, recent turns and notes on the student."""
