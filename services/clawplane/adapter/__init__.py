"""The adapter service: profiles, their secrets, and the connections to their runtimes."""
