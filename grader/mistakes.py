"""Known mistakes, each kept as a small change to a lesson's reference."""

from grader.course import CourseError, Lesson, Table, read_table, read_text


class Edit(Table):
    find: str
    replace: str


class Mistake(Edit):
    id: str
    task: str
    diagnosis: str  # Words that the task's feedback must hold.
    also: list[Edit] = []


class _Mistakes(Table):
    mistake: list[Mistake] = []


def mistakes(lesson: Lesson) -> list[Mistake]:
    return read_table(lesson.solutions / "mistakes.toml", _Mistakes).mistake


def with_mistake(lesson: Lesson, mistake: Mistake) -> str:
    source = read_text(lesson.reference())
    for edit in (mistake, *mistake.also):
        if (count := source.count(edit.find)) != 1:
            raise CourseError(
                f"The mistake {mistake.id} of lesson {lesson.number} must find its text once in "
                f"the reference, and finds it {count} times."
            )
        source = source.replace(edit.find, edit.replace)
    return source
