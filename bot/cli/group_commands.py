"""`homeroom groups` and `homeroom tutors`. `serve` may be running: it sends what these queue."""

import time

from sqlalchemy import Connection

from adapters.base import SetupError
from adapters.keys import Key
from bot.settings import Settings
from bot.stores import open_stores
from graph.groups import admission, naming
from locales import text
from memory.people import groups, roster, tutors
from memory.people.roster import Class

_PLATFORMS = ("telegram", "discord", "qq", "qqbot")
_REACH = {
    "reached": "gets private messages",
    "refused": "the last private message was refused",
    "untried": "has not written to the bot in private",
}


async def list_groups(settings: Settings) -> None:
    async with open_stores(settings) as (database, _):
        found = await database.read(groups.summaries)
    for each in found:
        group = each.group
        leaders = ", ".join(_named(key, name) for key, name in each.leaders.items())
        print(f"{group.id}  {text('en', f'standing_is_{group.standing}')}  {group.title}".rstrip())
        print(f"    people known: {each.people}; run by: {leaders or 'nobody known yet'}")
    standings = {each.group.standing for each in found}
    if not found:
        print("Homeroom is in no group yet. The first one becomes a class.")
    if "guest" in standings:
        print("`homeroom groups admit ID` makes a guest group a class.")
    if standings & {"earlier", "queried"}:
        print(
            "Dismiss any unchecked class that you don't know with `homeroom groups dismiss ID`. "
            "Then run `homeroom groups checked`."
        )


async def admit(settings: Settings, given: str) -> None:
    def write(sql: Connection) -> str:
        platform, chat_id, private = Key.parse(given)
        if platform in _PLATFORMS and chat_id and not private and not _matches(sql, given):
            language, zone = settings.language, settings.timezone
            roster.add_class(sql, Class(given, platform, chat_id, "", language, zone))
            return f"{given} has not spoken to Homeroom yet, so check the id. It will be a class."
        group = _find(sql, given)
        admission.admit(sql, group.id, settings.tutors, time.time())
        return f"{_named(group.id, group.title)} is a class."

    async with open_stores(settings) as (database, _):
        print(await database.write(write))


async def dismiss(settings: Settings, given: str) -> None:
    async with open_stores(settings) as (database, _):
        group = await database.read(_find, given)
        await database.write(admission.dismiss, group.id, time.time())
    print(f"{_named(group.id, group.title)} is a guest group.")


async def keep_earlier(settings: Settings) -> None:
    async with open_stores(settings) as (database, _):
        print(f"Classes marked as checked: {await database.write(admission.keep_earlier)}.")


async def manage_tutors(
    settings: Settings, given: str | None, add: str | None, remove: str | None
) -> None:
    """List the tutors of one class or of all, after any change."""
    async with open_stores(settings) as (database, _):
        classes = await database.read(_classes, given)
        for typed, adding in ((add, True), (remove, False)):
            if typed is not None and len(classes) > 1:
                raise SetupError("There are several classes, so name one with --class.")
            if typed is not None:
                await database.write(_change, classes[0], typed, adding, settings.tutors)
        for group in classes:
            print(_named(group.id, group.title))
            found = await database.read(tutors.of_class, group, settings.tutors)
            for tutor in found:
                source = text("en", f"tutor_is_{tutor.source}")
                print(f"    {_named(tutor.id, tutor.name)}: {source}; {_REACH[tutor.reach]}")
            if not found:
                print("    No tutor is known yet.")


def advice(sql: Connection, configured: frozenset[str]) -> list[str]:
    """What `homeroom doctor` says about groups and tutors."""
    lines = [
        f"No tutor of {_named(group.id, group.title)} is known to get private messages, so a "
        "safety alert may reach nobody. A tutor must write to the bot in private once"
        + {"qq": ", after adding it as a friend", "qqbot": ", and send `/tutors code` there"}.get(
            group.platform, ""
        )
        + "."
        for group in tutors.unreachable(sql, roster.real_classes(sql), configured)
    ]
    if count := groups.count(sql, "earlier", "queried"):
        lines.append(
            f"Classes that were never admitted: {count}. Check them with `homeroom groups`."
        )
    if count := groups.count(sql, "guest"):
        lines.append(f"Guest groups that wait to be admitted: {count}. See `homeroom groups`.")
    return lines


def _change(
    sql: Connection, group: Class, typed: str, adding: bool, configured: frozenset[str]
) -> None:
    found = tutors.matching(naming.candidates(sql, group, adding, configured), typed)
    if len(found) > 1:
        named = ", ".join(_named(key, name) for key, name in found.items())
        raise SetupError(f"{typed!r} could be {named}. Give the id.")
    if not found:
        who = "member who has written to the bot in the group" if adding else "tutor"
        raise SetupError(f"{_named(group.id, group.title)} has no {who} called {typed!r}.")
    (person_id,) = found
    if why := naming.obstacle(sql, group.id, person_id, adding, configured):
        raise SetupError(text("en", why))
    naming.change(sql, group.id, person_id, adding, "", time.time())


def _classes(sql: Connection, given: str | None) -> list[Class]:
    found = roster.real_classes(sql) if given is None else [_find(sql, given)]
    if not found:
        raise SetupError("There is no class yet. Add the bot to a group and write to it there.")
    if found[0].guest:
        raise SetupError(
            f"{found[0].id} is a guest group; `homeroom groups admit` makes it a class."
        )
    return found


def _matches(sql: Connection, given: str) -> list[Class]:
    """By id, by present id if the group has moved, or else by title."""
    known, moved = [each.group for each in groups.summaries(sql)], roster.moved(sql)
    own_id = Key.parse(given).id or given
    by_id = [
        group
        for group in known
        if own_id in (group.chat_id, moved.get(group.id))
        and (own_id == given or Key.parse(given).platform == group.platform)
    ]
    return by_id or [group for group in known if given and group.title == given]


def _find(sql: Connection, given: str) -> Class:
    found = _matches(sql, given)
    if len(found) != 1:
        problem = "Several groups are" if found else "No group is"
        raise SetupError(f"{problem} called {given!r}. Give an id that `homeroom groups` shows.")
    return found[0]


def _named(key: str, name: str) -> str:
    return f"{name} ({key})" if name else key
