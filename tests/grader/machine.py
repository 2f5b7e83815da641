"""What this machine can test. .ci/run sets REQUIRE_SANDBOX, so that nothing is skipped there."""

import os

import pytest

from grader import sandbox
from grader.course import CourseError


def has_sandbox():
    try:
        sandbox.require()
    except CourseError:
        if os.environ.get("REQUIRE_SANDBOX"):
            raise
        return False
    return True


needs_sandbox = pytest.mark.skipif(not has_sandbox(), reason="needs Linux with bubblewrap")
