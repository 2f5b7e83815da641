"""Fill in the sheet that the instructor exported: Canvas's gradebook, or Moodle's worksheet."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from grader.classroom.grades import as_text
from grader.classroom.records import Record
from grader.course import CourseError, Lesson

# "Participant 123". Moodle translates the word, so only the shape is known.
PARTICIPANT = re.compile(r"\s*[^\d,;]*[^\W\d][^\d,;]*?(\d+)\s*")
NUMBER = re.compile(r"\s*(\d+)(?:[.,]0+)?\s*")
# Not "1,000" or "1.000": which number that is depends on the language.
MAXIMUM = re.compile(r"[1-9]\d*([.,](\d{1,2}|\d{4,}))?")


@dataclass
class Entry:
    """One student's row."""

    id: str
    name: str
    known_as: list[str]  # The cells that a folder might be named after.
    cells: list[str]
    maximum: str  # What the sheet marks out of, as written there. Empty if it does not say.
    taken: bool = False


class Sheet:
    def __init__(self, path: Path, lesson: Lesson, column: str | None) -> None:
        self.path = path
        self.entered = 0
        self.max_score = sum(task.points for task in lesson.tasks)
        try:
            text = path.read_bytes().decode("utf-8-sig")
            self.delimiter = max(
                ",;\t", key=lambda d: min(map(len, _rows(text, d)[-3:]), default=0)
            )
            self.rows = _rows(text, self.delimiter)
        except (UnicodeDecodeError, csv.Error):
            raise CourseError(f'{path} is not UTF-8 CSV. Save it again as "CSV UTF-8".') from None
        self.entries = self._canvas(lesson, column) or self._moodle(column)
        self._by_id: dict[str, list[Entry]] = defaultdict(list)
        self._by_name: dict[str, list[Entry]] = defaultdict(list)
        has_maximum = any(entry.maximum for entry in self.entries)
        for entry in self.entries:
            if has_maximum and not MAXIMUM.fullmatch(entry.maximum):
                raise CourseError(
                    f"{path} marks {entry.name!r} out of {entry.maximum!r}. "
                    "Write the maximum as a plain number, such as 100, or export the sheet again."
                )
            self._by_id[entry.id].append(entry)
            for name in {*map(_comparable, entry.known_as)} - {""}:
                self._by_name[name].append(entry)

    def _canvas(self, lesson: Lesson, column: str | None) -> list[Entry]:
        header = next((row for row in self.rows if {"student", "id"} <= {*_folded(row)}), None)
        if header is None:
            return []
        names, ids = _folded(header).index("student"), _folded(header).index("id")
        assignments = [title for title in header if re.search(r"\(\d+\)\s*$", title)]
        ours = rf"(?i)lesson\W*0*{int(lesson.number)}\b"
        likely = [title for title in assignments if re.search(ours, title)]
        if len(assignments) == 1:  # The only one will do, unless it has another lesson's number.
            numbers = re.findall(r"\d+", assignments[0])[:-1]
            if {*map(int, numbers)} <= {int(lesson.number)}:
                likely = assignments
        self._choose(header, column, likely, assignments)
        body = self._below(header)
        students = [(NUMBER.fullmatch(row[ids]), row) for row in body]
        # If the row of maximums is renamed, it is still the last one above the students.
        above = [row for _, row in takewhile(lambda student: not student[0], students)]
        points = [row for row in body if "points possible" in _folded(row)] or above
        maximum = points[-1][self.column].strip() if points else ""
        known_as = [n for n, title in enumerate(_folded(header)) if re.search(r"\bid$", title)]
        return [
            Entry(found[1], row[names], [row[n] for n in (names, *known_as)], row, maximum)
            for found, row in students
            if found
        ]

    def _moodle(self, column: str | None) -> list[Entry]:
        header = next((row for row in self.rows if sum(map(bool, row)) > 3), [])
        # A column is found by its English title, or else by its place, which no language changes.
        place = {title: n for n, title in enumerate(_folded(header))}
        ids = place.get("identifier", next((n for n, title in enumerate(header) if title), 0))
        students = [(PARTICIPANT.fullmatch(row[ids]), row) for row in self._below(header)]
        if not any(found for found, _ in students):
            raise CourseError(
                f"{self.path} lists no students under Canvas's Student and ID, or Moodle's "
                "Identifier. Export Canvas's gradebook, or the assignment's offline grading "
                "worksheet in Moodle."
            )
        grades = [title for title in header if title.strip().casefold() == "grade"]
        self._choose(header, column, grades, header)
        names, top = place.get("full name", ids + 1), place.get("maximum grade", self.column + 1)
        entries = []
        for found, row in students:
            if found:
                name, maximum = "".join(row[names : names + 1]), "".join(row[top : top + 1])
                known_as = [name, *row[: self.column]]
                entries.append(Entry(found[1], name, known_as, row, maximum.strip()))
        return entries

    def _below(self, header: list[str]) -> list[list[str]]:
        body = self.rows[self.rows.index(header) + 1 :] if header else []
        for row in body:
            row += [""] * (len(header) - len(row))
        return body

    def _choose(
        self, header: list[str], wanted: str | None, likely: list[str], choices: list[str]
    ) -> None:
        if wanted is not None:  # Canvas's "Title (123)" may be given whole, or by either half.
            names = {t: _folded([t, *re.split(r"\((\d+)\)\s*$", t)]) for t in header}
            likely = [title for title in header if _folded([wanted])[0] in names[title]]
        if len(likely) != 1:
            listed = ", ".join(map(repr, choices or header))
            raise CourseError(f"Name the grade's column in {self.path} with --column: {listed}.")
        self.title, self.column = likely[0], header.index(likely[0])

    def enter(self, record: Record) -> bool:
        """Put a score in its student's row. False if no single free row is theirs."""
        rows = self._by_id[record.id] if record.id else self._by_name[_comparable(record.student)]
        if len(rows) != 1 or (entry := rows[0]).taken:
            return False
        entry.taken = True
        if record.result:
            self.entered += 1
            out_of = float(entry.maximum.replace(",", ".") or self.max_score)
            score = f"{round(record.result['score'] * out_of / self.max_score, 2):g}"
            entry.cells[self.column] = score.replace(".", ",") if "," in entry.maximum else score
        return True

    def save(self, path: Path) -> None:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=self.delimiter).writerows(map(as_text, r) for r in self.rows)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    return [row for row in rows if any(cell.strip() for cell in row)]


def _folded(cells: list[str]) -> list[str]:
    return [" ".join(cell.casefold().split()) for cell in cells]


def _comparable(name: str) -> str:
    """The same for "Doe, Jane", "jane_doe" and "Jane Doe"."""
    return " ".join(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold())))
