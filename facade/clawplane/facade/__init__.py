"""The facade: the only public door. It authenticates, translates and fans out, and owns nothing."""
