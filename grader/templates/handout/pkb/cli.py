"""The `pkb` command, in a copy of the course that has no finished server."""

import sys


def main() -> None:
    sys.exit("The finished pkb server and host were left out of this copy: they hold the answers.")
