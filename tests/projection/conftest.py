import pytest

from tests.projection.logbook import Logbook


@pytest.fixture
def book():
    with Logbook() as book:
        yield book
