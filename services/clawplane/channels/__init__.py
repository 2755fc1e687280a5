"""Chat platforms: what people say there becomes jobs, and what comes of those goes back."""
