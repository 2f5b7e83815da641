"""What a host may assume about a tool. It decides from these when to ask the user first."""

from mcp.types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
ALTERS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
# A note that goes to a model leaves the folder, and may leave the machine.
SAMPLES = ToolAnnotations(read_only_hint=True, open_world_hint=True)
SAMPLES_AND_ADDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, open_world_hint=True
)
