"""Secrets that let someone into the console or the API."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from memory.db.database import upsert
from memory.tables.access import credentials

Kind = Literal["link", "session", "token"]

# Stands in for a person's id.
OPERATOR = "operator"
SECONDS: dict[Kind, float] = {"link": 15 * 60, "session": 14 * 86400, "token": 365 * 86400}
MAX_TOKENS = 20
MAX_LABEL = 60
# The kind of the one row that is no secret: it records that the operator has signed in.
_ARRIVED = "arrived"
_NEVER = 1e11


@dataclass(frozen=True, slots=True)
class Token:
    # The start of the token's digest, which identifies it but cannot be used to sign in.
    id: str
    label: str
    created_at: float
    expires_at: float


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_secret() -> str:
    return secrets.token_hex(24)


def link(console_url: str, secret: str) -> str:
    return f"{console_url}/signin?code={secret}"


def issue(
    sql: Connection, kind: Kind, person_id: str, now: float, label: str = "", secret: str = ""
) -> str:
    secret = secret or new_secret()
    row = {"digest": digest(secret), "kind": kind, "person_id": person_id, "label": label}
    sql.execute(insert(credentials), {**row, "created_at": now, "expires_at": now + SECONDS[kind]})
    return secret


def holder(sql: Connection, kind: Kind, secret: str, now: float) -> str | None:
    query = select(credentials.c.person_id).filter_by(digest=digest(secret), kind=kind)
    found: str | None = sql.scalar(query.where(credentials.c.expires_at > now))
    return found


def spend(sql: Connection, kind: Kind, secret: str, now: float) -> str | None:
    """Use up a one-time secret. Returns its holder to the first caller, and None after that."""
    statement = delete(credentials).filter_by(digest=digest(secret), kind=kind)
    live = statement.where(credentials.c.expires_at > now)
    found: str | None = sql.scalar(live.returning(credentials.c.person_id))
    return found


def sign_in(sql: Connection, code: str, now: float) -> str | None:
    """Trade a link's code for a session."""
    person_id = spend(sql, "link", code, now)
    if person_id == OPERATOR:
        row = {"digest": _ARRIVED, "kind": _ARRIVED, "person_id": OPERATOR, "label": ""}
        times = {"created_at": now, "expires_at": _NEVER}
        sql.execute(upsert(sql, credentials).on_conflict_do_nothing(), {**row, **times})
    return issue(sql, "session", person_id, now) if person_id else None


def operator_has_signed_in(sql: Connection) -> bool:
    return sql.scalar(select(credentials.c.kind).filter_by(digest=_ARRIVED)) is not None


def sign_out_everywhere(sql: Connection, person_id: str) -> None:
    ways_in = credentials.c.kind.in_(("link", "session"))
    sql.execute(delete(credentials).filter_by(person_id=person_id).where(ways_in))


def tokens(sql: Connection, person_id: str, now: float) -> list[Token]:
    query = select(credentials).filter_by(kind="token", person_id=person_id)
    rows = sql.execute(query.where(credentials.c.expires_at > now).order_by("created_at"))
    return [Token(row.digest[:12], row.label, row.created_at, row.expires_at) for row in rows]


def add_token(sql: Connection, person_id: str, now: float, label: str) -> str | None:
    """Issue an API token. None if the person already has `MAX_TOKENS`."""
    if len(tokens(sql, person_id, now)) >= MAX_TOKENS:
        return None
    printable = "".join(each for each in " ".join(label.split()) if each.isprintable())
    return issue(sql, "token", person_id, now, printable)


def revoke(sql: Connection, person_id: str, token_id: str, now: float) -> bool:
    """False if they have no such token."""
    if token_id not in (token.id for token in tokens(sql, person_id, now)):
        return False
    own = delete(credentials).filter_by(kind="token", person_id=person_id)
    sql.execute(own.where(credentials.c.digest.startswith(token_id)))
    return True
