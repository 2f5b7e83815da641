"""The course's machinery: the autograder, and the commands behind `nox`."""
