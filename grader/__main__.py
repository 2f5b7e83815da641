"""`python -m grader NAME ...` runs grader/commands/NAME.py; noxfile.py sends every session here."""

import gc
import importlib
import sys

name, *arguments = sys.argv[1:]

# Importing the SDK makes many objects and no garbage; looking for some takes a fifth of the time.
gc.disable()
command = importlib.import_module(f"grader.commands.{name}").command
gc.freeze()
gc.enable()

command(arguments, prog_name=f"nox -s {name} --")
