"""What a server is started with."""

from dataclasses import dataclass
from pathlib import Path

from clawplane.core.retention import Retention


@dataclass(frozen=True)
class Setup:
    state_dir: Path
    host: str = "127.0.0.1"
    port: int = 0
    grpc_port: int = 0
    allowed_hosts: tuple[str, ...] = ()
    config: Path | None = None
    gateway: str | None = None
    discover: bool = False
    rebuild: bool = False
    # Empty is none, and recall goes by words alone.
    embedding_model: str = ""
    # As the adapter reaches it. By default at `host` and `port`.
    facade_url: str = ""
    # The proxy's address for sandboxes, and the key that workers have.
    egress: str = ""
    worker_key: str = ""
    # Where workers on other machines join over TLS: as the adapter listens, and as one dials.
    workers_at: str = ""
    join: str = ""
    # For a worker's sandboxes, in gigabytes. Zero is three quarters of all.
    worker_memory: float = 0
    # Seconds in the unit that waits are measured in. Tests shorten it.
    unit: float = 1.0
    retention_days: float = 0

    @property
    def retention(self) -> Retention:
        return Retention(self.retention_days, self.unit)
