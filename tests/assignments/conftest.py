import pytest

from support.course_driver import BY_HAND_OPTIONS, CourseDriver


@pytest.fixture
def course(tmp_path):
    return CourseDriver(tmp_path)


@pytest.fixture
def assigned_course(course):
    """Three students with two questions each."""
    assert (
        course.create_assignment(
            "id,name\nann,Ann Lee\nbob,Bob Müller\n1,Cy Wu\n", *BY_HAND_OPTIONS
        )
        == 0
    )
    return course
