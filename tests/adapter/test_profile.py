import pytest

from clawplane.adapter.profile import Profile, checked
from clawplane.core.errors import InvalidArgument


@pytest.mark.parametrize(
    ("kind", "pasted", "url"),
    [
        ("local", " localhost:11434/v1/ ", "http://localhost:11434"),
        ("local", "HTTP://GPU:8000/v1/models", "http://gpu:8000"),
        ("local", "gpu.example:8080/api/generate", "http://gpu.example:8080"),
        ("local", "localhost:11434/api", "http://localhost:11434"),
        ("local", "http://gpu:3000/api/v1", "http://gpu:3000/api"),
        ("local", "http://gpu/models/v1/", "http://gpu/models/v1"),
        ("custom", "ws://localhost:7770", "http://localhost:7770"),
        ("custom", "api.example.com/openai/v1", "https://api.example.com/openai"),
        ("custom", "https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
        ("hermes", "localhost:8642/v1", "http://localhost:8642"),
        ("hermes", "ws://localhost:18789", "ws://localhost:18789"),
        ("demo", "ws://localhost:18789/", "ws://localhost:18789"),
        ("anthropic", "", "https://api.anthropic.com"),
        ("claude-code", "https://api.anthropic.com/v1/messages", "https://api.anthropic.com"),
        ("openrouter", "", "https://openrouter.ai/api"),
        ("openrouter", "openrouter.ai/api/v1/chat/completions", "https://openrouter.ai/api"),
    ],
)
def test_an_address_is_taken_as_it_is_pasted_and_then_stays(kind, pasted, url):
    profile = checked("p", Profile(kind, pasted))

    assert (profile.url, checked("p", profile)) == (url, profile)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"url": ""}, "url is required"),
        ({"url": "ftp://host"}, "not an HTTP address"),
        ({"url": "http://host/v1?key=secret"}, "must not hold"),
        ({"url": "http://host/t/clawplane_secret"}, "must not hold"),
        ({"token": "two\nlines"}, "one line"),
        ({"token": "“curly”"}, "ASCII"),
    ],
)
def test_a_bad_field_is_named(fields, words):
    with pytest.raises(InvalidArgument, match=words):
        checked("p", Profile(**{"kind": "custom", "url": "host", **fields}))


def test_a_key_may_be_pasted_with_its_header():
    assert checked("openrouter", Profile(token=" Bearer sk-1\n")).token == "sk-1"
