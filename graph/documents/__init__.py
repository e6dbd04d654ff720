"""Cards, pictures and files that the bot makes. Drawing blocks, so call it in a thread."""
