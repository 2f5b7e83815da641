"""The links between notes. Like `queries`, these get their connection from `Index.query`."""

from collections.abc import Iterable
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

from pkb.notes import queries
from pkb.notes.errors import NoteError
from pkb.notes.folder import Folder
from pkb.notes.history import Step
from pkb.notes.links import Move, Resolver, links_in, name_of, page_name
from pkb.notes.markdown import without_code
from pkb.notes.note import Note, fold, id_of
from pkb.notes.properties import properties_of


class Links(NamedTuple):
    outgoing: list[str]
    backlinks: list[str]
    broken: list[str]


def links_of(db: Connection, note: Note) -> Links:
    resolve = Resolver(partial(queries.ids_named, db)).resolve
    leads = [(link, resolve(link, note.id)) for link in links_in(without_code(note.text))]
    mentions = queries.links_naming(db, _link_names(note.id, queries.names_of(db, note.file)))
    return Links(
        outgoing=sorted({goal for _, goal in leads if goal}),
        backlinks=[
            id_of(file)
            for file, links in mentions.items()
            if any(resolve(link, id_of(file)) == note.id for link in links)
        ],
        broken=sorted({link.target for link, goal in leads if not goal and link.wants_a_note}),
    )


def relinking(db: Connection, folder: Folder, moving: Note, new_id: str) -> list[Step]:
    """The edits that keep every link true when a note takes a new id."""
    lost, gained = _names_from(moving.id), _names_from(new_id)
    had = set(queries.names_of(db, moving.file))
    will_have = (had - lost) | gained

    def named_after_the_move(name: str) -> list[str]:
        others = [each for each in queries.ids_named(db, name) if each != moving.id]
        return [*others, new_id] if name in will_have else others

    before, after = Resolver(partial(queries.ids_named, db)), Resolver(named_after_the_move)
    # Links to a namesake of the new name count too: the move could capture them.
    at_stake = _link_names(moving.id, had) | _link_names(new_id, gained)
    logseq = folder.holds("logseq/config.edn")
    move = Move(moving.id, new_id, before, after, at_stake, folder.holds, logseq)
    files = queries.links_naming(db, at_stake)
    steps = []
    for note in map(folder.read, dict.fromkeys([moving.file, *files])):
        text = move.relinked(note.text, note.id)
        if note.file == moving.file:
            text = move.retitled(text)
        if text == note.text:
            continue
        if properties_of(note.text) and not properties_of(text):
            raise NoteError(f"That name would break the front matter of {note.file}.")
        steps.append(Step(note.file, note.data, note.rewritten(text).data))
    return steps


def _names_from(note_id: str) -> set[str]:
    return {name_of(f"{note_id}.md"), fold(page_name(note_id))}


def _link_names(note_id: str, names: Iterable[str]) -> set[str]:
    """How a link may end, if it leads to a note of this id that answers to these names."""
    return {name_of(each) for each in (f"{note_id}.md", *names)}
