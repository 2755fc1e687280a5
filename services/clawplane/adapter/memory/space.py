"""Sets up the space that the config file names, with its seeds."""

import asyncio
import logging

from clawplane.adapter.memory.config import MemoryConfig
from clawplane.core.backoff import backoff
from clawplane.core.client import Client
from clawplane.core.errors import PlaneError
from clawplane.v1.memory_pb2 import ImportMemoryRequest, ImportMemoryResponse

logger = logging.getLogger(__name__)

_AT_ONCE = 1000


async def set_up_space(config: MemoryConfig, client: Client, tried: asyncio.Event) -> None:
    """The memory service may start after us."""
    for start in range(0, len(config.records), _AT_ONCE):
        records = config.records[start : start + _AT_ONCE]
        request = ImportMemoryRequest(space=config.usual.space or "default", records=records)
        for delay in backoff(0.1, 1):
            try:
                await client.call(request, ImportMemoryResponse)
                break
            except PlaneError as error:
                if not error.temporary:
                    logger.error("[memory.owletto] did not set its space up: %s", error.message)
                    return
            finally:
                tried.set()
            await asyncio.sleep(delay)
