"""What holds for every Python test."""

import os

import pytest

# The matrices here are too small to share out, and these libraries' idle threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A plan from an earlier run would hide what the compiler does now.
os.environ["LUTSMITH_CACHE"] = "off"
# Each core has a worker already. The tests of threads set their own number.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("LUTSMITH_THREADS", "1")


def _fail_if_skipped(report):
    """`make` installs all that the tests need, so a skip could only hide a gap."""
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"no test may be skipped: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
