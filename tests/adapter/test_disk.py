"""Media and skills: nothing outside the gateway's folder is read or moved."""

import os

import pytest


async def media(api, path):
    return await api.request("GET", "/api/runtime/media", params={"path": str(path)})


@pytest.fixture
def folder(local):
    local.management.state_dir.mkdir()
    (local.home / "private.png").write_bytes(b"private")
    return local.management.state_dir


async def test_media_does_not_follow_a_path_or_a_link_out_of_the_folder(api, local, folder):
    (folder / "link.png").symlink_to(local.home / "private.png")
    (folder / "door").symlink_to(local.home)

    for path in ("link.png", "door/private.png", "../private.png", local.home / "private.png"):
        status, error = await media(api, folder / path)

        assert (status, error["error"].partition(" the ")[0]) == (
            400,
            "Refusing to read media outside",
        )
        assert str(local.home) not in str(error)


async def test_media_is_only_ever_an_image_file_of_a_sane_size(api, folder):
    (folder / "openclaw.json").write_text("{}")
    (folder / "config.png").symlink_to(folder / "openclaw.json")
    os.mkfifo(folder / "pipe.png")
    with (folder / "huge.png").open("wb") as file:
        file.truncate(25 * 2**20 + 1)

    names = ("config.png", "pipe.png", "huge.png", "x; touch pwned #.png")
    assert [(await media(api, folder / name))[1]["error"] for name in names] == [
        *("path is not a file", "path is not a file", "media file too large (26214401 bytes)"),
        "path cannot be read: No such file or directory",
    ]


@pytest.mark.parametrize(
    ("source", "base", "message"),
    [
        ("openclaw-managed", "elsewhere/skills/x", "outside allowed root"),
        ("openclaw-workspace", "elsewhere/skills/x", "outside allowed root"),
        ("openclaw-managed", "skills/link", "outside allowed root"),
        ("openclaw-managed", "skills", "the skills root directory"),
        ("openclaw-managed", "skills/plain", "non-skill directory"),
    ],
)
async def test_the_caller_does_not_say_where_skills_may_be_removed(
    api, folder, source, base, message
):
    for name in ("elsewhere/skills/x", "skills/plain"):
        (folder / name).mkdir(parents=True)
    (folder / "elsewhere/skills/x/SKILL.md").touch()
    (folder / "skills/link").symlink_to(folder / "elsewhere/skills/x")
    roots = {
        "workspaceDir": f"{folder}/elsewhere",
        "managedSkillsDir": f"{folder}/elsewhere/skills",
    }

    status, error = await api.post(
        "skills-remove", skillKey="x", source=source, baseDir=str(folder / base), **roots
    )

    assert (status, (folder / base).exists()) == (400, True)
    assert message in error["error"]
