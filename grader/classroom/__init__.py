"""Grading a class: from a folder of submissions to grades, feedback and a report."""
