"""The page where the owner lets a client in.

Every program and every user on this machine can open it. What only the owner has is the passcode.
"""

import hmac
import sys
from html import escape
from importlib.resources import files
from string import Template

import click
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from pkb.telemetry.logs import log_event
from pkb.web.embedded import Application, EmbeddedIssuer
from pkb.web.scopes import MEANINGS

HEADERS = {
    # No scripts, and no framing by a page that would trick the owner into clicking.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

FORM = """
<h1>Let <bdi>{name}</bdi> use your notes?</h1>
<p>It chose that name itself. Access will go to <code>{destination}</code>.
Go on only if you have just connected it.</p>
<form method="post">
  <fieldset><legend>It asks to</legend>{choices}</fieldset>
  <label for="passcode">Passcode</label>
  <p id="where" class="hint">It is in the terminal where you ran <code>pkb serve</code>,
    and in the <code>passcode_file</code> that its log names.</p>
  <input id="passcode" name="passcode" type="password" autocomplete="off" aria-describedby="where"
    required autofocus>
  {problem}
  <button name="answer" value="allow">Allow</button>
  <button name="answer" value="deny" formnovalidate>Deny</button>
</form>
"""
CHOICE = """
<label><input type="checkbox" name="scope" value="{scope}" {checked}>
  <span>{meaning} <code>{scope}</code></span></label>
"""
EXPIRED = """
<h1>This request is no longer open</h1>
<p>It was answered, or ten minutes have passed. Connect again from your application.</p>
"""


def consent_route(issuer: EmbeddedIssuer) -> Route:
    async def consent(request: Request) -> Response:
        ticket = request.query_params.get("ticket", "")
        application = issuer.application(ticket)
        if application is None:
            return page(EXPIRED, 404)
        if request.method != "POST":
            show_passcode(issuer.settings.passcode)  # By now the log may have scrolled it away.
            return page(form_for(application, application.scopes))
        async with request.form() as form:
            ticked = form.getlist("scope") if form.get("answer") == "allow" else []
            passcode = str(form.get("passcode"))
        granted = [scope for scope in MEANINGS if scope in application.scopes and scope in ticked]
        if granted and not hmac.compare_digest(plain(passcode), plain(issuer.settings.passcode)):
            log_event("consent", outcome="wrong_passcode")
            problem = "That is not the passcode. It changes each time pkb starts."
            return page(form_for(application, granted, problem), 403)
        log_event("consent", outcome="allowed" if granted else "denied", scopes=granted)
        return RedirectResponse(issuer.answer(ticket, application, granted), 303, HEADERS)

    return Route("/consent", consent, methods=["GET", "POST"])


def show_passcode(passcode: str) -> None:
    if sys.stderr.isatty():  # Anything else is a log, and a log is no place for a secret.
        click.echo(
            f"The passcode for the consent page: {click.style(passcode, bold=True)}", err=True
        )


def plain(passcode: str) -> bytes:
    """Forgive what typing and pasting do to it."""
    return "".join(filter(str.isalnum, passcode)).upper().encode()


def form_for(application: Application, ticked: list[str], problem: str = "") -> str:
    back = application.params.redirect_uri
    port = f":{back.port}" if back.port else ""
    return FORM.format(
        name=escape((application.client.client_name or "an unnamed application")[:60]),
        # Not the whole URI: `https://bank.example@evil.example` is made to be misread.
        destination=escape(f"{back.scheme}://{back.host or ''}{port}"),
        choices="".join(
            CHOICE.format(scope=scope, meaning=meaning, checked="checked" * (scope in ticked))
            for scope, meaning in MEANINGS.items()
            if scope in application.scopes
        ),
        problem=f'<p role="alert">{problem}</p>' if problem else "",
    )


def page(content: str, status: int = 200) -> Response:
    frame = Template(files("pkb.web").joinpath("consent.html").read_text(encoding="utf-8"))
    return HTMLResponse(frame.substitute(content=content), status, HEADERS)
