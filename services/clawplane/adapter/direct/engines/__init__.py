"""One module for each kind of direct runtime, and what they share."""
