"""What every service shares: errors, gRPC and SQLite plumbing, event shapes, the allowlist."""
