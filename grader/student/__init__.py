"""What runs in the student's process, and the link by which the checks reach it.

Homework never shares a process with the checks, at home or in class, so it cannot hang them or
set its own grade. This package is all that the sandbox shows of the grader: it holds no secret,
and nothing that it says is trusted further than a reply on the wire.
"""

# The parts of pkb that homework may import. The rest is finished code that answers tasks.
BUILDING_BLOCKS = [
    "pkb/__init__.py",
    "pkb/asking.py",
    "pkb/host/__init__.py",
    "pkb/host/sequence.py",
    "pkb/host/trace.py",
    "pkb/host/wire.py",
]
