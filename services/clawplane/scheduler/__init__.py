"""Jobs, schedules, and messages between agents."""
