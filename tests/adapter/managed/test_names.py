import pytest

from clawplane.adapter.managed import reply_files
from clawplane.adapter.managed.sandboxes import audience_of
from clawplane.core import parts


@pytest.mark.parametrize(
    ("name", "audience"),
    [
        ("schedule-late-parcels-1f", "schedule-late-parcels"),
        ("schedule-bot-telegram:-100123", "schedule-bot-telegram:-100123"),
        ("desk-slack:C1~17.5~new2", "desk-slack:c1"),
    ],
)
def test_who_shares_a_sandbox(name, audience):
    assert audience_of(f"agent:desk:{name}") == audience


def test_a_reply_names_only_its_own_workspace_however_many_files_it_has():
    text = "\n".join(f"MEDIA:/workspaces/other/{n}.png" for n in range(50))

    named = parts.media_in(reply_files.named(text, [], "own"))

    assert {reply_files.locate(part.text)[0] for part in named} == {"own"}
