"""Task regions: the marked lines of a homework file that hold one task's answer."""

import re
import textwrap
from collections.abc import Collection

from grader.course import CourseError, Lesson, Task, read_text

# A handout has no reference to generate the stub from, so it carries a spare copy.
SPARE_STUB = ".stub.py"


def region(source: str, task_id: str) -> re.Match[str] | None:
    """Find a task's region. Its group `answer` is the lines between the two markers."""
    start = rf"^(?P<indent> *)# --8<-- \[start:{task_id}\].*\n"
    return re.search(rf"{start}(?P<answer>(?:.*\n)*?) *# --8<-- \[end:{task_id}\]", source, re.M)


def marked_tasks(source: str) -> set[str]:
    return set(re.findall(r"# --8<-- \[start:(\w+)\]", source))


def first_line(source: str, task_id: str) -> int | None:
    found = region(source, task_id)
    return source.count("\n", 0, found.start("answer")) + 1 if found else None


def lines(source: str, task_id: str) -> range:
    """The numbers of the lines in a task's region."""
    found, first = region(source, task_id), first_line(source, task_id)
    return range(first, first + found["answer"].count("\n")) if found and first else range(0)


def placeholder(task: Task) -> str:
    return (task.stub or f'raise NotImplementedError("{task.id}")').strip("\n")


def is_untouched(source: str, task: Task) -> bool:
    found = region(source, task.id)
    return found is not None and found["answer"].split() == placeholder(task).split()


def stub(lesson: Lesson, solved: Collection[str] = ()) -> str:
    """The reference with every answer taken out, but for those of the tasks in `solved`."""
    if (spare := lesson.folder / SPARE_STUB).exists():
        return read_text(spare)
    source = read_text(lesson.reference())
    for task in lesson.tasks:
        found = region(source, task.id)
        if found is None:
            raise CourseError(
                f"The reference of lesson {lesson.number} marks no answer to {task.id}. Put it "
                f"between `# --8<-- [start:{task.id}]` and `# --8<-- [end:{task.id}]`."
            )
        if task.id not in solved:
            blank = textwrap.indent(placeholder(task), found["indent"]) + "\n"
            source = source[: found.start("answer")] + blank + source[found.end("answer") :]
    return source
