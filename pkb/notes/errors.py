"""What can go wrong with a note. Every message names the cause and the next step."""


class NoteError(Exception):
    """A failure that the caller can understand and act on."""


class UnknownNote(NoteError):
    """No note has this id."""


class NoteExists(NoteError):
    """The id is taken, and a note is never replaced silently."""
