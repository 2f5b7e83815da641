"""Save the file that a tool's result links to."""

import base64
import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

from mcp import Client
from mcp.types import CallToolResult, ResourceLink, TextResourceContents

from pkb.host.errors import HostError
from pkb.host.remote import Remote


async def save_link(
    result: CallToolResult, path: Path, client: Client, remote: Remote | None
) -> int:
    """Write the linked file to `path`, whole or not at all, and return its size."""
    links = [block.uri for block in result.content if isinstance(block, ResourceLink)]
    if len(links) != 1:
        raise HostError(f"--save needs a result with one link, and this has {len(links)}.")
    # Any other link is the server's to read. We fetch from no address that the user did not name.
    direct = remote is not None and remote.serves(links[0])
    pieces = remote.download(links[0]) if remote and direct else _resource(client, links[0])
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        with partial.open("xb") as file:
            async with aclosing(pieces):
                async for piece in pieces:
                    file.write(piece)
        partial.replace(path)
    except OSError as error:
        raise HostError(f"Could not write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)
    return path.stat().st_size


async def _resource(client: Client, uri: str) -> AsyncGenerator[bytes]:
    for part in (await client.read_resource(uri)).contents:
        yield (
            part.text.encode()
            if isinstance(part, TextResourceContents)
            else base64.b64decode(part.blob)
        )
