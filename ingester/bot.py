"""The bot's session: logging in, and sending one write at a time."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import msgspec
import orjson

from ingester.checks import Change
from ingester.replies import Saved
from ingester.settings import BotSettings
from runtime.errors import CatalinkError
from runtime.http import TryAgain, retrying, send_once
from runtime.settings import settings_file
from wikidata.api import ApiError, Json, Pace, open_paced_client, query, reply_of
from wikidata.settings import WikidataSettings

_LOGGED_OUT = "+\\"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_THROTTLE_PAUSE = 60  # seconds, where the server names none
_REQUESTS_PER_EDIT = 10  # most need five

_BUSY = {"maxlag", "ratelimited", "readonly", "actionthrottledtext"}
_SESSION_LOST = {"badtoken", "notoken", "assertuserfailed", "assertbotfailed"}
_OUTDATED = {"editconflict", "nosuchrevid", "no-such-entity", "unresolved-redirect", "no-such-claim"}
_REFUSED = {
    "failed-save",
    "modification-failed",
    "invalid-claim",
    "invalid-guid",
    "invalid-snak",
    # One protected item comes under the code permissiondenied, which otherwise ends the run.
    "protectedpage",
    "protectedpagetext",
}
# These come under the code failed-save too, and say nothing of the edit.
_BLOCKED = {"blockedtext", "blockedtext-partial", "autoblockedtext"}


class _Tokens(msgspec.Struct):
    csrftoken: str = _LOGGED_OUT
    logintoken: str = ""


class _UserInfo(msgspec.Struct):
    name: str | None = None
    rights: list[str] = []


class Busy(Exception):
    """Nothing was done, and the server asks for a pause."""

    def __init__(self, reason: str, pause: float) -> None:
        super().__init__(reason)
        self.pause = pause


class Refused(Exception):
    """Wikidata will not take this edit, but may take others."""


class Bot:
    def __init__(self, client: httpx.Client, pace: Pace, settings: BotSettings) -> None:
        self.client, self._pace, self.settings = client, pace, settings
        self._url = WikidataSettings.load().api_url
        self._csrf = ""
        self._next_edit = 0.0

    def log_in(self) -> None:
        self.client.cookies.clear()
        if self.settings.token:
            self.client.headers["Authorization"] = f"Bearer {self.settings.token.get_secret_value().strip()}"
        else:
            retrying("cannot log in to Wikidata", self._send_password)
        self._csrf = self._read("tokens", _Tokens).get("csrftoken", _LOGGED_OUT)
        if self._csrf == _LOGGED_OUT:
            raise CatalinkError("cannot log in to Wikidata: it does not know the session or the OAuth token")
        if self.settings.flagged and "bot" not in self._user_info("rights").get("rights", ()):
            raise CatalinkError(
                "the account has no bot flag, or its password or token lacks the high-volume grant; "
                "for a trial without the flag, set CATALINK_BOT_FLAGGED=false"
            )

    def has_new_message(self) -> bool:
        if "anon" in (info := self._user_info("hasmsg")):
            self.log_in()
            info = self._user_info("hasmsg")
        return "messages" in info

    def wait_for_turn(self) -> None:
        """All waiting comes before an item is read, and none between its reading and its edit."""
        time.sleep(max(self._next_edit - time.monotonic(), 0))
        self._pace.wait_for_room(_REQUESTS_PER_EDIT)

    def write(self, change: Change, base_revision: int, summary: str) -> Json:
        """Send once. After `TryAgain` or a network error, nobody knows whether the edit was made."""
        self._next_edit = time.monotonic() + 60 / self.settings.edits_per_minute
        what = {"action": "wbremoveclaims", "claim": change.statement_id}
        if change.new:
            what = {"action": "wbsetclaim", "claim": orjson.dumps(change.new).decode()}
        how = {"summary": summary, "baserevid": str(base_revision), "maxlag": str(self.settings.maxlag)}
        who = {"bot": "1", "assert": "bot" if self.settings.flagged else "user", "token": self._csrf}
        reply, asked = self._post({**what, **how, **who})
        if "error" in reply:
            raise self._failure(reply["error"], asked)
        try:
            msgspec.convert(reply, Saved)
        except msgspec.ValidationError:
            raise TryAgain("the reply does not say that the edit was made") from None
        return reply

    def _failure(self, error: Json, asked: str) -> Exception:
        code = str(error.get("code"))
        names = {code, *(message.get("name") for message in error.get("messages", ()))}
        if names & _BUSY:
            return Busy(code, int(asked) if asked.isdecimal() else _THROTTLE_PAUSE)
        if code in _SESSION_LOST:
            self.log_in()
            return TryAgain(code, 0)
        if code in _OUTDATED or code.startswith("internal_api_error"):
            return TryAgain(code)
        reason = self.without_secrets(f"{error.get('info', '')} ({code})")
        if names & _REFUSED and not names & _BLOCKED:
            return Refused(reason)
        return CatalinkError(f"Wikidata stopped the bot: {reason}")

    def _send_password(self) -> None:
        assert self.settings.user and self.settings.password
        token = self._read("tokens", _Tokens, type="login").get("logintoken", "")
        account = {"lgname": self.settings.user, "lgpassword": self.settings.password.get_secret_value()}
        reply, _ = self._post({"action": "login", **account, "lgtoken": token})
        answer = reply.get("login") or {"reason": reply.get("error", {}).get("info")}
        if answer.get("result") in ("NeedToken", "WrongToken"):
            raise TryAgain("the login token was not accepted")
        if answer.get("result") != "Success":
            reason = self.without_secrets(str(answer.get("reason") or answer.get("result") or "no reason given"))
            raise CatalinkError(f"cannot log in to Wikidata as {self.settings.user}: {reason}")

    def _user_info(self, wanted: str) -> Json:
        return self._read("userinfo", _UserInfo, uiprop=wanted)

    def _read(self, meta: str, layout: type, **parameters: str) -> Json:
        try:
            return query(self.client, meta, layout, {"meta": meta, **parameters})[0]
        except ApiError as error:
            raise CatalinkError(self.without_secrets(str(error))) from None

    def _post(self, form: dict[str, str]) -> tuple[Json, str]:
        what = f"cannot write to {self._url}"
        return reply_of(send_once(self.client, "POST", self._url, what, data={"format": "json", **form}), what)

    def without_secrets(self, text: str) -> str:
        stored = (each.get_secret_value() for each in (self.settings.password, self.settings.token) if each)
        for secret in filter(None, map(str.strip, (self._csrf, *stored))):
            text = text.replace(secret, "[hidden]")
        return " ".join(text.split())[:400]


def wiki_host() -> str:
    return httpx.URL(WikidataSettings.load().api_url).host


def check_account() -> BotSettings:
    """Fail now, with no request, where logging in could not work or would give a secret away."""
    settings, url = BotSettings.load(), httpx.URL(WikidataSettings.load().api_url)
    if not settings.token and not (settings.user and settings.password):
        raise CatalinkError(
            "editing needs an account: set CATALINK_BOT_USER and CATALINK_BOT_PASSWORD, "
            f"or CATALINK_BOT_TOKEN, or those keys under [bot] in {settings_file()}"
        )
    # The HTTP library would quote a header that it cannot send.
    if settings.token and not re.fullmatch(r"[!-~]+", settings.token.get_secret_value().strip()):
        raise CatalinkError("the OAuth token holds a space or a character that no token has")
    if url.scheme != "https" and url.host not in _THIS_MACHINE:
        raise CatalinkError(f"{url} is not https, so the bot's secret would travel in the clear")
    return settings


@contextmanager
def logged_in() -> Iterator[Bot]:
    settings, pace = check_account(), Pace()
    # A redirect would carry the password to wherever it points.
    with open_paced_client(pace, follow_redirects=False) as client:
        bot = Bot(client, pace, settings)
        bot.log_in()
        yield bot
