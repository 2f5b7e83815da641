"""grades.csv"""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from grader.classroom.records import Record
from grader.course import Lesson


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. A number or a dash is left alone."""
    is_formula = cell.lstrip().startswith(tuple("=+-@")) and not re.fullmatch(r"-[\d.,]*", cell)
    return f"'{cell}" if is_formula else cell


def write_grades(path: Path, lesson: Lesson, records: Iterable[Record]) -> None:
    """A student who was not graded has an empty score, never a 0."""
    tasks = [task.id for task in lesson.tasks]
    columns = ["student", "score", "max_score", "status", *tasks]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*columns, "public_score", "late", "id", "file", "reason"])
        writer.writeheader()
        for record in records:
            row = record.model_dump(include={"student", "status", "id", "file", "reason"})
            row["max_score"] = f"{sum(task.points for task in lesson.tasks):g}"
            row["late"] = "late" if record.late else ""
            if result := record.result:
                row |= {name: f"{result[name]:g}" for name in ("score", "public_score")}
                row |= {task["id"]: f"{task['score']:g}" for task in result["tasks"]}
            writer.writerow({name: as_text(cell) for name, cell in row.items()})
