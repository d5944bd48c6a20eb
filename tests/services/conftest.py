import pytest
from classes import Bank, Counter

import lutsmith as ls


def with_keys(kind, **options):
    service = ls.compile(kind, threads=1, **options)
    service.keygen()
    return service


@pytest.fixture(scope="session")
def bank():
    return with_keys(Bank, public_key=True)


@pytest.fixture(scope="session")
def counter():
    return with_keys(Counter, sanitize=False)
