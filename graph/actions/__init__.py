"""What Homeroom can do. Commands and the model's tools both come from these declarations."""
