"""The worker: it runs OpenClaw in sandboxes and keeps their workspaces. It holds no secret."""
