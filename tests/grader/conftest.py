import pytest

from tests.grader.course_copy import copy_course


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path / "cours d'été")
