"""The outcome of grading one homework file, and the rule that turns it into marks."""

from dataclasses import dataclass, field, replace
from typing import Any

from pkb.host.wire import Frame


@dataclass
class CheckResult:
    name: str
    read: str
    hidden: bool = False
    passed_in: list[str] = field(default_factory=list)
    failed_in: list[str] = field(default_factory=list)
    # The rest is from the first era that failed.
    happened: str = ""
    why: str = ""
    line: int | None = None
    printed: str = ""
    frames: dict[str, list[Frame]] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return bool(self.passed_in) and not self.failed_in

    @property
    def message(self) -> str:
        if self.failed_in:
            return f"{self.happened}\n{self.why}".strip()
        return "" if self.passed else "Not run, because an earlier check failed."


@dataclass
class TaskResult:
    id: str
    max_score: float
    line: int | None  # Where the task's region starts in the student's file.
    untouched: bool
    checks: list[CheckResult] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def score(self) -> float:
        """Each check earns an equal share, but nothing counts until the first one passes."""
        if not self.checks[0].passed:
            return 0
        return round(self.max_score * sum(c.passed for c in self.checks) / len(self.checks), 2)


@dataclass
class Result:
    lesson: str
    seed: int
    tasks: list[TaskResult]

    @property
    def passed(self) -> bool:
        return all(task.passed for task in self.tasks)

    @property
    def score(self) -> float:
        return round(sum(task.score for task in self.tasks), 2)

    @property
    def max_score(self) -> float:
        return round(sum(task.max_score for task in self.tasks), 2)

    def public(self) -> "Result":
        """The result without the hidden checks: what the student saw at home."""
        tasks = [replace(t, checks=[c for c in t.checks if not c.hidden]) for t in self.tasks]
        return replace(self, tasks=tasks)

    def failures(self) -> list[CheckResult]:
        return [check for task in self.tasks for check in task.checks if check.failed_in]

    def as_json(self) -> dict[str, Any]:
        return {
            "lesson": self.lesson,
            "score": self.score,
            "max_score": self.max_score,
            "public_score": self.public().score,
            "seed": self.seed,
            "tasks": [
                {
                    "id": task.id,
                    "score": task.score,
                    "max_score": task.max_score,
                    "checks": [
                        {
                            "name": check.name,
                            "passed": check.passed,
                            "message": check.message,
                            "ran": bool(check.passed_in or check.failed_in),
                            "hidden": check.hidden,
                        }
                        for check in task.checks
                    ],
                }
                for task in self.tasks
            ],
        }
