"""Real folders of notes, for tests."""

from pkb.notes import queries
from pkb.notes.vault import Vault


def fill(root, notes):
    for note_id, text in notes.items():
        path = root / f"{note_id}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def vault_of(root, notes):
    root.mkdir(exist_ok=True)
    fill(root, notes)
    return Vault(root)


def files_in(root):
    """Every file's bytes, hidden ones too."""
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def found(vault, query, **filters):
    hits = vault.index.query(queries.search, query, queries.Filters(**filters), 10)
    return [hit.id for hit in hits]
