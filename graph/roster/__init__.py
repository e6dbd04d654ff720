"""Who is in a class, and which student or class a tutor means."""
