"""Several machines. SQL decides who does what; Redis only makes them hear of it sooner."""
