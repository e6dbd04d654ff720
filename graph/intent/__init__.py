"""Works out what a message asks for and which flow it starts, mostly without a model."""
