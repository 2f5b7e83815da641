import logging

from grader.student.bridge import serve


async def serve_with_plain_log(homework, line, notes):
    """The SDK's log handler folds its lines into columns, which could split an id in two."""
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    await serve(homework, line, notes)


async def lines_by_hand(homework, version, tool, arguments):
    """What `call_by_hand` returns. A value of the wrong kind comes as its repr, for the check."""
    lines = homework.call_by_hand(version, tool, arguments)
    fits = isinstance(lines, list) and all(isinstance(line, str) for line in lines)
    return lines if fits else repr(lines)
