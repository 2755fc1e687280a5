"""What is particular to each platform. All that they share is outside this folder."""
