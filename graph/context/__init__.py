"""What every node is given: the turn in hand, and the services behind it."""
