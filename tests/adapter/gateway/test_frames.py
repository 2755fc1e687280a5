import json

import pytest

from clawplane.adapter.gateway import frames
from tests import traces


@pytest.mark.parametrize("protocol", [3, 4])
def test_every_recorded_payload_is_kept_whole(protocol):
    for recorded in traces.frames(protocol):
        frame = frames.parse(json.dumps(recorded).encode())

        assert json.loads(bytes(frame.payload)) == recorded.get("payload")


@pytest.mark.parametrize("broken", [rb"\ud83e", b"\xff"])
def test_broken_text_costs_one_character_and_not_the_frame(broken):
    frame = frames.parse(rb'{"type":"event","payload":"\ud83e\udd9e %b!"}' % broken)

    assert json.loads(bytes(frame.payload)) == "🦞 \ufffd!"


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"{}", b'{"type":', b'{"type":"event","payload":' + b"[" * 10**5]
)
def test_what_is_no_frame_is_none(data):
    assert frames.parse(data) is None
