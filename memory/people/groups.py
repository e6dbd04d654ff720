"""Which groups are classes and which are guests, and the groups that a person is in."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, select, update

from memory.db.database import lookup
from memory.people import roster
from memory.people.roster import OWN_PLATFORMS, RUNS_GROUP, Class, Standing
from memory.tables import classes, links, members

_ON_PLATFORMS = classes.c.platform.not_in(OWN_PLATFORMS)
_learner = select(links.c.learner).where(links.c.person_id == bindparam("who")).scalar_subquery()
_accounts = select(links.c.person_id).where(links.c.learner == _learner)
_JOINED = (
    select(members.c.person_id, RUNS_GROUP, classes)
    .join(classes, classes.c.id == members.c.class_id)
    .where(members.c.person_id.in_(_accounts.union_all(select(bindparam("who")))))
)


@dataclass(frozen=True, slots=True)
class Summary:
    """What an operator needs in order to recognise a group."""

    group: Class
    # How many of its members have written to the bot, or are admins.
    people: int
    # The names, by id, of those who run it.
    leaders: dict[str, str]


def standing_of_new(sql: Connection, platform: str) -> Standing:
    """An installation's first group is a class. Every later one starts as a guest."""
    if platform in OWN_PLATFORMS:
        return "admitted"
    if sql.dialect.name == "postgresql":
        # Or two groups that arrive together would both be the first.
        sql.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('homeroom first group'))")
    return "guest" if sql.scalar(select(classes.c.id).where(_ON_PLATFORMS).limit(1)) else "admitted"


def set_standing(sql: Connection, class_id: str, standing: Standing) -> None:
    sql.execute(update(classes).where(classes.c.id == class_id).values(standing=standing))


def change_all(sql: Connection, old: tuple[Standing, ...], new: Standing) -> int:
    """Returns how many groups had one of the `old` standings."""
    return sql.execute(
        update(classes).where(classes.c.standing.in_(old)).values(standing=new)
    ).rowcount


def count(sql: Connection, *standings: Standing) -> int:
    query = select(func.count()).where(classes.c.standing.in_(standings))
    return sql.execute(query).scalar_one()


def summary(sql: Connection, group: Class) -> Summary:
    query = select(func.count()).select_from(members).filter_by(class_id=group.id, stands_for=None)
    return Summary(group, sql.execute(query).scalar_one(), roster.leaders(sql, group, ()))


def summaries(sql: Connection) -> list[Summary]:
    """Every group on a chat platform."""
    rows = sql.execute(select(classes).where(_ON_PLATFORMS).order_by(classes.c.id)).all()
    return [summary(sql, Class(*row)) for row in rows]


@lookup
def joined(sql: Connection, person_id: str) -> list[tuple[Class, bool]]:
    """The groups of a person's linked accounts, each with whether this account runs it."""
    rows = sql.execute(_JOINED, {"who": person_id})
    return [(Class(*row[2:]), row[0] == person_id and bool(row[1])) for row in rows]
