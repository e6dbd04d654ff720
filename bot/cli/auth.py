"""`homeroom signin` and `homeroom token`: whoever can run these is the operator."""

import sys
import time
from datetime import datetime
from zoneinfo import ZoneInfo

from adapters.base import SetupError
from bot.settings import Settings
from bot.stores import open_stores
from memory.db.database import Database
from memory.people import credentials
from memory.people.credentials import MAX_LABEL, MAX_TOKENS, OPERATOR


async def invitation(database: Database, settings: Settings, now: float) -> str:
    secret = await database.write(credentials.issue, "link", OPERATOR, now)
    return (
        f"Sign in to the console within {credentials.SECONDS['link'] // 60:.0f} minutes. "
        "The link works once; `homeroom signin` gives another.\n"
        + credentials.link(settings.console_url, secret)
    )


async def signin(settings: Settings) -> None:
    async with open_stores(settings) as (database, _):
        print(await invitation(database, settings, time.time()))


async def token(settings: Settings, label: str | None, listing: bool, revoke: str | None) -> None:
    if (label is not None) + listing + (revoke is not None) > 1:
        raise SetupError("Give only one of --label, --list and --revoke.")
    if len(label or "") > MAX_LABEL:
        raise SetupError(f"A label may have {MAX_LABEL} characters at most.")
    now = time.time()
    async with open_stores(settings) as (database, _):
        if listing:
            tokens = await database.read(credentials.tokens, OPERATOR, now)
            for each in tokens:
                until = datetime.fromtimestamp(each.expires_at, ZoneInfo(settings.timezone))
                print(f"{each.id}  expires {until:%Y-%m-%d}  {each.label}".rstrip())
            if not tokens:
                print("There are no tokens.", file=sys.stderr)
        elif revoke is not None:
            if not await database.write(credentials.revoke, OPERATOR, revoke, now):
                raise SetupError("No token has that id; `homeroom token --list` shows them.")
            print("Revoked.")
        elif secret := await database.write(credentials.add_token, OPERATOR, now, label or ""):
            print("This token lasts a year, and will not be shown again.", file=sys.stderr)
            print(secret)
        else:
            raise SetupError(f"There are {MAX_TOKENS} tokens, which is the limit; revoke one.")
