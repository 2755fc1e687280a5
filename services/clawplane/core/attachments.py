"""The files that go with a message: their bounds, which are images, and how its text names them."""

# In Base64, they fit in the largest frame that a gateway takes.
MAX_BYTES = 16 * 2**20
MAX_FILES = 10
TOO_LARGE = f"A message can have {MAX_FILES} files, of {MAX_BYTES // 2**20} MiB in all."

# What browsers and models can show, by suffix.
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


def line_for(name: str) -> str:
    return f"[Attached: {' '.join(name[:200].split())}]"
