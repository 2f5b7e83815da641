"""`python -m grader NAME ...` runs grader/commands/NAME.py; noxfile.py sends every session here."""

import gc
import importlib
import sys

name, *arguments = sys.argv[1:]

try:
    # Importing the SDK makes many objects and no garbage; looking for some costs a fifth more.
    gc.disable()
    command = importlib.import_module(f"grader.commands.{name}").command
    gc.freeze()
    gc.enable()
    command(arguments, prog_name=f"nox -s {arguments[0] if name == 'lesson' else name} --")
except ModuleNotFoundError as error:
    # A handout lacks both of these.
    if (error.name or "").startswith("pkb."):
        sys.exit("This needs the finished pkb server, which was left out of this copy.")
    if error.name == f"grader.commands.{name}":
        sys.exit(f"`nox -s {name}` is for the course's authors, and was left out of this copy.")
    raise
