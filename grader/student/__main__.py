"""Start as a fresh interpreter, linked by stdin and stdout: `python -m grader.student [UID]`.

With a UID, the process confines itself before it reads a line of the homework.
"""

import gc
import os
import sys

gc.disable()

import grader.student.bridge  # noqa: E402, F401 (the SDK loads before any clock runs)
from grader.student.link import Link  # noqa: E402
from grader.student.runner import main  # noqa: E402

gc.freeze()
gc.enable()

link = Link(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
for descriptor in (0, 1):
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

if sys.argv[1:]:
    from grader.student.limits import confine

    confine(int(sys.argv[1]))

main(link)
