"""`nox -s bench`: the scripts in tests/benchmarks/."""

import subprocess
import sys
from pathlib import Path

import click

NAMES = sorted(p.stem.removeprefix("bench_") for p in Path("tests/benchmarks").glob("bench_*.py"))


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("name", type=click.Choice(NAMES), required=False)
@click.argument("arguments", nargs=-1)
def command(name: str | None, arguments: tuple[str, ...]) -> None:
    """Run every benchmark, or one with its own arguments (try NAME --help)."""
    scripts = [f"tests.benchmarks.bench_{each}" for each in ([name] if name else NAMES)]
    codes = [subprocess.call([sys.executable, "-m", script, *arguments]) for script in scripts]
    sys.exit(any(codes))
