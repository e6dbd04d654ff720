"""Running on several machines. SQL decides who does what; Redis only passes the news sooner."""
