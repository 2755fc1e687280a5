"""What the cron routes share, whether a runtime or the scheduler holds the jobs."""

from collections.abc import Sequence

import msgspec

from clawplane.core import codec
from clawplane.core.errors import InvalidArgument
from clawplane.core.openclaw import Json
from clawplane.v1.cron_pb2 import ListCronJobsRequest, ListCronJobsResponse, RestoreCronJobsRequest

_MAX_RESTORED = 1000


def wants_disabled(request: ListCronJobsRequest) -> bool:
    return request.include_disabled or not request.HasField("include_disabled")


def as_one_page(jobs: Sequence[object]) -> ListCronJobsResponse:
    page: Json = {"total": len(jobs), "offset": 0, "hasMore": False, "nextOffset": None}
    return codec.view(msgspec.json.encode({"jobs": jobs, **page}), ListCronJobsResponse)


def check_size(request: RestoreCronJobsRequest) -> None:
    if len(request.jobs) > _MAX_RESTORED:
        raise InvalidArgument(f"jobs must hold at most {_MAX_RESTORED:,} jobs.", field="jobs")
