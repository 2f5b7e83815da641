"""An authorization server for one owner, on loopback, for when there is no `--issuer`.

The SDK serves the endpoints and checks PKCE. This decides what to grant, and remembers it.
"""

import hashlib
import os
import secrets
import time
from pathlib import Path

import jwt
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
    construct_redirect_uri,
)
from mcp.server.auth.routes import create_auth_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import AnyHttpUrl, BaseModel, ConfigDict, TypeAdapter
from starlette.routing import Route

from pkb.notes.home import data_folder
from pkb.web.addresses import is_secure
from pkb.web.records import Records
from pkb.web.scopes import MEANINGS, usual_scopes
from pkb.web.settings import Settings
from pkb.web.tokens import Verifier

MINUTE, HOUR, DAY = 60, 60 * 60, 24 * 60 * 60


class Application(BaseModel):
    """A client's request for access, while it waits for the owner."""

    client: Client
    params: AuthorizationParams
    scopes: list[str]
    resource: str


def grants_file(vault: Path) -> Path:
    """One for each vault: consent to read one folder is not consent to read another."""
    name = hashlib.sha256(os.fsencode(vault.resolve())).hexdigest()[:16]
    return data_folder() / "grants" / f"{name}.db"


class EmbeddedIssuer(
    OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]
):
    def __init__(self, settings: Settings, vault: Path) -> None:
        self.settings = settings
        self.records = Records(grants_file(vault))

    def routes(self) -> list[Route]:
        # Clients compare issuers letter by letter, so the parser must not add a slash.
        exactly = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True))
        return create_auth_routes(
            self,
            exactly.validate_python(self.settings.issuer_url),
            client_registration_options=ClientRegistrationOptions(
                enabled=True, valid_scopes=list(MEANINGS)
            ),
            revocation_options=RevocationOptions(enabled=True),
        )

    def verifier(self) -> Verifier:
        async def key_for(token: str) -> bytes:
            return self.settings.signing_key

        return Verifier(self.settings.issuer_url, self.settings.resources, ["HS256"], key_for)

    # 1. A client introduces itself. That earns it nothing yet.

    async def register_client(self, client_info: Client) -> None:
        for uri in client_info.redirect_uris or []:
            # A scheme that a browser does not know, such as `cursor:`, opens an application.
            for_browser = uri.scheme in ("http", "https", "javascript", "data", "file", "blob")
            if for_browser and not is_secure(str(uri)):
                advice = "Use https, a loopback address or your application's own scheme."
                raise RegistrationError("invalid_redirect_uri", advice)
        # It may ask for any scope later, so a step-up keeps its client id, and with it its session.
        client_info.scope = " ".join(MEANINGS)
        self.records.put("stranger", client_info.client_id, client_info.model_dump_json(), 30 * DAY)

    async def get_client(self, client_id: str) -> Client | None:
        saved = self.records.get("client", client_id) or self.records.get("stranger", client_id)
        return Client.model_validate_json(saved) if saved else None

    # 2. It asks for access, and the owner answers on the consent page.

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        resource = (params.resource or self.settings.resources[0]).removesuffix("/")
        if resource not in self.settings.resources:
            raise AuthorizeError("invalid_target", f"Use resource={self.settings.resources[0]}")
        scopes = params.scopes or usual_scopes(read_only=self.settings.read_only)
        application = Application(client=client, params=params, scopes=scopes, resource=resource)
        ticket = secrets.token_urlsafe()
        self.records.put("application", ticket, application.model_dump_json(), 10 * MINUTE)
        return f"{self.settings.issuer_url}/consent?ticket={ticket}"

    def application(self, ticket: str) -> Application | None:
        saved = self.records.get("application", ticket)
        return Application.model_validate_json(saved) if saved else None

    def answer(self, ticket: str, application: Application, scopes: list[str]) -> str:
        """Grant `scopes`, or refuse if there are none. Returns where to send the browser."""
        client, params = application.client, application.params
        back = str(params.redirect_uri)
        if not (self.records.use_up("application", ticket) and scopes):
            return construct_redirect_uri(back, error="access_denied", state=params.state)
        code = secrets.token_urlsafe()
        grant = AuthorizationCode(
            code="",  # Filled in on loading: the file holds only its hash.
            client_id=client.client_id,
            scopes=scopes,
            resource=application.resource,
            expires_at=time.time() + MINUTE,
            **params.model_dump(exclude={"state", "scopes", "resource"}),
        )
        self.records.put("client", client.client_id, client.model_dump_json())
        self.records.put("code", code, grant.model_dump_json(), MINUTE)
        return construct_redirect_uri(back, code=code, state=params.state)

    # 3. It trades the code for tokens, and later each refresh token for new ones. Each works once.

    async def load_authorization_code(
        self, client: Client, authorization_code: str
    ) -> AuthorizationCode | None:
        if saved := self.records.get("code", authorization_code):
            grant = AuthorizationCode.model_validate_json(saved)
            return grant.model_copy(update={"code": authorization_code})
        return None

    async def exchange_authorization_code(
        self, client: Client, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        if not self.records.use_up("code", authorization_code.code):
            raise TokenError("invalid_grant", "The code has been used. Sign in again.")
        return self.issue(authorization_code, authorization_code.scopes)

    async def load_refresh_token(self, client: Client, refresh_token: str) -> RefreshToken | None:
        if saved := self.records.get("refresh", refresh_token):
            return RefreshToken.model_validate_json(saved).model_copy(
                update={"token": refresh_token}
            )
        return None

    async def exchange_refresh_token(
        self, client: Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        if not self.records.use_up("refresh", refresh_token.token):
            raise TokenError("invalid_grant", "The refresh token has been used. Sign in again.")
        return self.issue(refresh_token, scopes)

    def issue(self, grant: AuthorizationCode | RefreshToken, scopes: list[str]) -> OAuthToken:
        scope = " ".join(scopes)
        claims = {
            "iss": self.settings.issuer_url,
            "aud": grant.resource,
            "sub": "owner",
            "client_id": grant.client_id,
            "scope": scope,
            "exp": int(time.time()) + HOUR,
            "jti": secrets.token_urlsafe(12),
        }
        access = jwt.encode(claims, self.settings.signing_key, "HS256", headers={"typ": "at+jwt"})
        refresh = secrets.token_urlsafe()
        renewal = RefreshToken(
            token="", client_id=grant.client_id, scopes=grant.scopes, resource=grant.resource
        )
        self.records.put("refresh", refresh, renewal.model_dump_json(), 30 * DAY)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=HOUR, scope=scope)

    # 4. It signs out.

    async def load_access_token(self, token: str) -> AccessToken | None:
        return None  # It cannot be withdrawn. It lasts an hour, or until pkb stops.

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        self.records.use_up("refresh", token.token)
