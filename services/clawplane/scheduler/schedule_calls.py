"""The handlers of ScheduleService."""

import secrets

from clawplane.core import slash_commands
from clawplane.core.validation import page_size
from clawplane.scheduler import file_schedules, reading, schedules, slots, timing
from clawplane.scheduler.parts import Parts
from clawplane.scheduler.records import Schedule
from clawplane.v1 import schedule_pb2 as pb


class ScheduleCalls:
    def __init__(self, parts: Parts) -> None:
        self._replica, self._desk, self._fleet, self._reader = parts

    async def set_schedule(self, request: pb.SetScheduleRequest) -> pb.SetScheduleResponse:
        slash_commands.check(request.message)
        request.id, agent = request.id or secrets.token_hex(6), None
        file_schedules.require_other(request.id)
        if request.deliver_to:
            request.deliver_to = await self._fleet.chat(request.deliver_to, "deliverTo")
        if request.approver:
            request.approver = await self._fleet.chat(request.approver, "approver")
        if request.agent:
            agent = await self._fleet.agent(request.profile, request.agent, "agent")
        schedule = await self._desk.apply(lambda tx: schedules.set_schedule(tx, request, agent))
        (shown,) = await self._reader.schedules([schedule], reading.WHOLE)
        return pb.SetScheduleResponse(schedule=shown)

    async def remove_schedule(self, request: pb.RemoveScheduleRequest) -> pb.RemoveScheduleResponse:
        file_schedules.require_other(request.id)
        await self._desk.apply(lambda tx: schedules.remove(tx, schedules.require(tx, request.id)))
        return pb.RemoveScheduleResponse()

    async def run_schedule(self, request: pb.RunScheduleRequest) -> pb.RunScheduleResponse:
        job = await self._desk.apply(
            lambda tx: schedules.run_now(tx, schedules.require(tx, request.id))
        )
        return pb.RunScheduleResponse(job_id=job.id)

    async def get_schedule(self, request: pb.GetScheduleRequest) -> pb.GetScheduleResponse:
        (schedule,) = await self._replica.read(Schedule, [request.id])
        if schedule is None:
            raise schedules.not_found(request.id)
        (shown,) = await self._reader.schedules([schedule], reading.WHOLE)
        return pb.GetScheduleResponse(schedule=shown)

    async def list_schedules(self, request: pb.ListSchedulesRequest) -> pb.ListSchedulesResponse:
        narrowed = await self._fleet.filter_for(request.profile, request.agent_id)
        name, limit = f"schedules:{narrowed}".rstrip(":"), page_size(request.limit, 50, 200)
        found, token = await self._reader.page([name], request.page_token, limit)
        fleet = await self._fleet.latest()
        kept = [schedule for schedule in found if not fleet.has_lost(schedule)]
        shown = await self._reader.schedules(kept, reading.BRIEF)
        return pb.ListSchedulesResponse(schedules=shown, next_page_token=token)

    async def list_slots(self, request: pb.ListSlotsRequest) -> pb.ListSlotsResponse:
        limit = page_size(request.limit, 100, 1000)
        found, token = await self._reader.page([f"slots:{request.id}"], request.page_token, limit)
        if not (found or (await self._replica.read(Schedule, [request.id]))[0]):
            raise schedules.not_found(request.id)
        return pb.ListSlotsResponse(slots=map(slots.to_proto, found), next_page_token=token)

    async def get_schedule_preview(
        self, request: pb.GetSchedulePreviewRequest
    ) -> pb.GetSchedulePreviewResponse:
        now = self._replica.clock()
        return pb.GetSchedulePreviewResponse(
            preview=reading.preview(timing.checked(request.timing, now), now)
        )
