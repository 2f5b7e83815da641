"""A tour of the finished server. Each count and each list of files is taken from the run."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.session import ClientRequestContext, ElicitationFnT, SamplingFnT
from mcp.server import MCPServer
from mcp.types import ElicitRequestParams, ImageContent, TextResourceContents

from grader.labs.samples import sample_server
from grader.labs.scripted import model, person, refusal, say, text_in
from grader.viewer import ERA_NAMES
from pkb.host.sequence import arrows
from pkb.host.wire import MODES, Frame, in_memory, recorded

BREAD = {"note_id": "kitchen/Sourdough"}
SUMMARY = "Mix, fold, chill overnight, bake for 45 minutes."


def scene(title: str) -> None:
    click.secho(f"\n{f'── {title} ':─<79}", fg="cyan", bold=True)


def announce(tool: str, arguments: dict[str, str]) -> None:
    listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    click.secho(f"\n  {tool}({listed})", bold=True)


@dataclass
class Stage:
    server: MCPServer
    folder: Path
    era: str

    async def call(
        self,
        tool: str,
        arguments: dict[str, str],
        llm: SamplingFnT | None = None,
        user: ElicitationFnT | None = None,
        note: str = "",
    ) -> None:
        """Call a tool from a new client with this model and user, and tell what came of it."""
        announce(tool, arguments)
        if note:
            say("client", note)
        before = self._files()
        frames: list[Frame] = []

        async def show_form(context: ClientRequestContext, params: ElicitRequestParams) -> Any:
            assert user is not None
            say("disk", f"has {self._changed(before)} new so far")
            return await user(context, params)

        async with Client(
            recorded(in_memory(self.server), frames),
            mode=MODES[self.era],
            sampling_callback=llm,
            elicitation_callback=show_form if user else None,
        ) as client:
            try:
                result = await client.call_tool(tool, arguments)
                say("error" if result.is_error else "result", text_in(result))
            except MCPError as error:
                say("error", f"{error.code}: {error.message}")

        steps = arrows(frames)
        rounds = sum(step.label == "tools/call" for step in steps)
        samples = sum(step.source == "model" for step in steps)
        tally = f"rounds: {rounds} · samples: {samples} · wrote {self._changed(before)}"
        click.secho(f"{'':10}{tally}", dim=True)

    def _files(self) -> dict[Path, bytes]:
        # Beside the folder too, where a title such as ../x would land.
        return {path: path.read_bytes() for path in sorted(self.folder.parent.rglob("*.md"))}

    def _changed(self, before: dict[Path, bytes]) -> str:
        changed = [path for path, text in self._files().items() if before.get(path) != text]
        names = [Path(os.path.relpath(path, self.folder)).as_posix() for path in changed]
        return ", ".join(names) or "nothing"


async def reading(folder: Path, era: str) -> None:
    scene("A folder of notes, served over stdio")
    click.secho("\n  pkb serve --vault notes", bold=True)
    process = StdioServerParameters(
        command=sys.executable,
        args=["-m", "pkb", "serve", "--vault", str(folder)],
        env={"PKB_HOME": os.environ["PKB_HOME"]},
    )
    calls = {"list_notes": {"folder": "garden"}, "read_note": {"note_id": "Shopping"}}
    with open(os.devnull, "w", encoding="utf-8") as server_log:
        async with Client(stdio_client(process, server_log), mode=MODES[era]) as client:
            say("client", f"connects, speaking {client.protocol_version}")
            for tool, arguments in calls.items():
                announce(tool, arguments)
                say("result", text_in(await client.call_tool(tool, arguments)))
            click.secho("\n  The same notes, as resources", bold=True)
            uris = [resource.uri for resource in (await client.list_resources()).resources]
            say("list", " ".join(uris))
            [contents] = (await client.read_resource(uris[0])).contents
            assert isinstance(contents, TextResourceContents)
            say("read", f"{uris[0]}: {contents.text}")


async def summaries(stage: Stage) -> None:
    scene("Summaries borrow the client's model, at a bounded cost")
    await stage.call("summarize", BREAD, model(SUMMARY))
    await stage.call("summarize", {"note_id": "Shopping"}, model())
    await stage.call("summarize", {"note_id": "Nowhere"}, model())
    garden = model("Layer, and turn it.", "Sow early, water deeply.")
    await stage.call("summarize_all", {"folder": "garden"}, garden)
    await stage.call("summarize_all", {}, model())


async def rounds(stage: Stage) -> None:
    scene("One sample, however many rounds the call takes")
    for era, name in ERA_NAMES.items():
        await replace(stage, era=era).call(
            "summarize_and_save",
            BREAD,
            model(SUMMARY),
            person({"title": f"Bread, {name.lower()}"}),
            note=f"speaks {era}, the {name.lower()} era",
        )
    await stage.call("summarize_and_save", BREAD, model(SUMMARY), person("decline"))


async def writing(stage: Stage) -> None:
    scene("Writing never replaces a note, and never leaves the folder")
    await stage.call("write_note", {"body": "Call the plumber."}, user=person({"title": "To do"}))
    await stage.call("write_note", {"body": "Never mind."}, user=person("cancel"))
    twice = person({"title": "Shopping"}, {"title": "More shopping"})
    await stage.call("write_note", {"body": "Eggs."}, user=twice)
    await stage.call("write_note", {"body": "Eggs.", "title": "Shopping"})
    for title in ("../x", "a/b: c?", "CON", ""):
        await stage.call("write_note", {"body": "Hello.", "title": title})


async def failures(stage: Stage) -> None:
    scene("Each failure says what went wrong")
    await stage.call("summarize", BREAD, note="has no model")
    await stage.call("summarize_and_save", BREAD, model(), note="has a model, but no forms")
    await stage.call("summarize", BREAD, refusal)
    await stage.call("summarize", BREAD, model(ImageContent(data="", mime_type="image/png")))
    await stage.call("summarize", BREAD, model(""))
    await stage.call("write_note", {"body": "Hello."}, user=person({"title": 42}))


async def tour(era: str) -> None:
    with sample_server() as (server, folder):
        click.echo("pkb, on a throwaway copy of six sample notes. The model and user are scripted.")
        await reading(folder, era)
        for part in (summaries, rounds, writing, failures):
            await part(Stage(server, folder, era))
    scene("Next")
    click.echo(
        "\n  nox -s lab -- --case summarize-and-save --show-sequence   see it on the wire"
        "\n  nox -s lesson01                                           start building it"
    )
