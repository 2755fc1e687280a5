import json

import pytest

from clawplane.core.masking import REDACTED, Mask

SECRET = 'a rather long "secret" indeed'


def masked(value):
    return json.loads(Mask(SECRET, "word", "")(json.dumps(value).encode()))


def test_a_secret_is_masked_unless_it_could_be_a_word():
    assert masked(f"{SECRET}, a rather long word") == f"{REDACTED}, a rather long word"


@pytest.mark.parametrize("length", range(12, len(SECRET) + 1))
def test_a_secret_is_masked_while_it_is_being_streamed(length):
    delta = {"text": f"It is {SECRET[:length]}", "delta": SECRET[length - 3 : length]}

    assert masked(delta) == {"text": f"It is {REDACTED}", "delta": ""}
