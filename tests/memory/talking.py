"""Has the scripted model use tools."""

import json


def using(tool, **arguments):
    return f"@tool {tool} {json.dumps(arguments)}"


async def say(api, message, session="agent:main:main", profile="it"):
    run = await api.ended(await api.send(message, session, profile), profile)
    assert run["state"] == "done", run
    return run
