"""What differs between learning platforms: one module for each, behind `Platform`."""

from collections import Counter
from collections.abc import Iterable

from course_utils.tools.assignments.platforms.base import Platform
from course_utils.tools.assignments.platforms.blackboard import Blackboard
from course_utils.tools.assignments.platforms.canvas import Canvas
from course_utils.tools.assignments.platforms.moodle import Moodle
from course_utils.tools.assignments.sheets import Sheet

# Canvas comes last, because its file names are the least specific.
PLATFORMS = (Moodle(), Blackboard(), Canvas())
NO_PLATFORM = Platform()


def detect_platform_from_sheet(sheet: Sheet) -> Platform:
    return next((platform for platform in PLATFORMS if platform.matches_sheet(sheet)), NO_PLATFORM)


def detect_platform_from_paths(paths: Iterable[str]) -> Platform:
    """Return the platform that named the most submissions."""
    counts = Counter(
        next((platform for platform in PLATFORMS if platform.match_paths([path])), NO_PLATFORM)
        for path in paths
    )
    return max(counts, key=counts.__getitem__, default=NO_PLATFORM)
