"""Run the student's tests as pytest would. Calling them is many times faster than starting it."""

import asyncio
import inspect
import itertools
from contextlib import asynccontextmanager

from grader.student import bridge, faults

LINES = {}  # To the servers that the check has started, by number.


async def list_tests(homework, prefix):
    return [name for name, _, _ in cases(homework, prefix)]


async def stray_tests(homework, prefixes):
    """What pytest would collect, but no task runs."""
    return [
        name
        for name, value in vars(homework).items()
        if (inspect.isclass(value) and name.startswith("Test"))
        or (inspect.isfunction(value) and name.startswith("test"))
        if not name.startswith(tuple(prefixes))
    ]


async def run_test(homework, prefix, index, mode, start_server):
    """None if the test passes; otherwise what went wrong, and on which line."""

    def serve(notes):
        if not all(isinstance(text, str) for text in (*notes, *dict(notes).values())):
            raise TypeError("serve takes a dict from each note's id to its text, both str.")
        return connect(dict(notes))

    @asynccontextmanager
    async def connect(notes):
        async with bridge.transport(LINES.pop(await start_server(notes))) as streams:
            yield streams

    _, test, parameters = list(cases(homework, prefix))[index]
    try:
        await call(homework, test, {"serve": serve, "mode": mode, **parameters})
    except (asyncio.CancelledError, NotImplementedError, SystemExit):
        raise
    except BaseException as error:  # What pytest.raises and pytest.fail raise is no Exception.
        return faults.describe(error, inspect.unwrap(test).__code__.co_filename)
    return None


async def hand_over(homework, number, line):
    LINES[number] = line


def cases(homework, prefix):
    """The name, function and parameters of each test, with `parametrize` multiplied out."""
    for name, test in list(vars(homework).items()):
        if name.startswith(prefix) and inspect.isfunction(test):
            marks = [mark for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
            tables = [rows(*mark.args, **mark.kwargs) for mark in marks]
            for number, chosen in enumerate(itertools.product(*tables), start=1):
                parameters = {key: value for row in chosen for key, value in row.items()}
                yield f"{name} (case {number})" if marks else name, test, parameters


def rows(argnames, argvalues, **labels):
    names = argnames.replace(",", " ").split() if isinstance(argnames, str) else argnames
    for row in argvalues:
        if hasattr(row, "marks"):  # It is a pytest.param.
            yield dict(zip(names, row.values, strict=True))
        else:
            bare = isinstance(argnames, str) and len(names) == 1
            yield dict(zip(names, [row] if bare else row, strict=True))


async def call(homework, function, fixtures):
    """Call a test or a fixture, after the fixtures that it names."""
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if each.default is each.empty]
    for name in names:
        if name not in fixtures:
            fixtures[name] = await call(homework, own_fixture(homework, name), fixtures)
    result = function(**{name: fixtures[name] for name in names})
    return await result if inspect.isawaitable(result) else result


def own_fixture(homework, name):
    fixture = getattr(getattr(homework, name, None), "__wrapped__", None)
    if fixture is None:
        raise LookupError(f"There is no fixture {name!r}. The grader gives `serve` and `mode`.")
    if inspect.isgeneratorfunction(fixture) or inspect.isasyncgenfunction(fixture):
        raise TypeError(f"The fixture {name!r} yields. Return, and open a Client in the test.")
    return fixture
