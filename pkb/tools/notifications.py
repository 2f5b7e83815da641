"""Telling clients that notes have changed, in both protocol eras.

In the stateless era a client opens `subscriptions/listen`, and the SDK feeds it from a bus. In the
handshake era it sends `resources/subscribe`, which `MCPServer` lacks, so middleware answers that.
"""

from dataclasses import dataclass, field

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.subscriptions import ResourcesListChanged, ResourceUpdated, SubscriptionBus
from mcp.types import INVALID_PARAMS, SubscribeRequestParams
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from pkb.tools.resources import uri_of

MAX_SUBSCRIPTIONS = 10_000


@dataclass
class Subscriber:
    session: ServerSession
    uris: set[str] = field(default_factory=set)
    has_listed: bool = False  # Only a client that holds a list needs to hear that it is stale.


class Notifier:
    def __init__(self, bus: SubscriptionBus) -> None:
        self._bus = bus
        self._subscribers: dict[object, Subscriber] = {}

    async def tell(self, note_ids: set[str], list_changed: bool) -> None:
        uris = set(map(uri_of, note_ids))
        for uri in sorted(uris):
            await self._bus.publish(ResourceUpdated(uri=uri))
        if list_changed:
            await self._bus.publish(ResourcesListChanged())
        for subscriber in list(self._subscribers.values()):
            for uri in sorted(uris & subscriber.uris):
                await subscriber.session.send_resource_updated(uri)
            if list_changed and subscriber.has_listed:
                await subscriber.session.send_resource_list_changed()

    async def __call__(self, ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return await call_next(ctx)
        if ctx.method in ("resources/subscribe", "resources/unsubscribe"):
            uri = SubscribeRequestParams.model_validate(ctx.params).uri
            uris = self._subscriber(ctx.session).uris
            if ctx.method == "resources/unsubscribe":
                uris.discard(uri)
            elif len(uris) < MAX_SUBSCRIPTIONS:
                uris.add(uri)
            else:
                raise MCPError(INVALID_PARAMS, f"At most {MAX_SUBSCRIPTIONS:,} subscriptions.")
            return {}
        result = await call_next(ctx)
        if ctx.method == "resources/list":
            self._subscriber(ctx.session).has_listed = True
        if ctx.method == "initialize" and isinstance(result, dict):
            result["capabilities"]["resources"] = {"subscribe": True, "listChanged": True}
        return result

    def _subscriber(self, session: ServerSession) -> Subscriber:
        # A session object lasts one request, and the SDK has no public way to its connection.
        connection = session._connection
        if connection not in self._subscribers:
            self._subscribers[connection] = Subscriber(session)
            connection.exit_stack.callback(self._subscribers.pop, connection)
        return self._subscribers[connection]
