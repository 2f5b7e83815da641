"""What a lesson's checks are written with. See lessons/guide/authoring.md."""

from grader.checking.check import check, expect, fail
from grader.checking.client import CANCEL, DECLINE, Reply, ScriptedClient, accept
from grader.checking.homework import Homework
from grader.checking.made import Made
from grader.student.link import Line, Notes

__all__ = [
    "CANCEL",
    "DECLINE",
    "Homework",
    "Line",
    "Made",
    "Notes",
    "Reply",
    "ScriptedClient",
    "accept",
    "check",
    "expect",
    "fail",
]
