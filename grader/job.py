"""What to grade, and how."""

import random
from dataclasses import dataclass, field
from enum import Enum

from grader.course import Lesson


class Isolation(Enum):
    NONE = "none"  # One's own code, or code that one trusts.
    USER = "user"  # Limits, and another user: for root inside a container, as on Gradescope.
    SANDBOX = "sandbox"


@dataclass(frozen=True)
class Job:
    lesson: Lesson
    source: str
    filename: str = "homework.py"
    seed: int = field(default_factory=lambda: random.SystemRandom().randrange(100_000))
    task: str | None = None
    isolation: Isolation = Isolation.NONE
    interactive: bool = False  # Whether somebody is there for `breakpoint()`.
    hidden_checks: bool = False
    finished_code: bool = False  # Whether the source may import all of pkb.
    fail_fast: bool = False  # Stop at the first failure, when only pass or fail matters.
