"""A class's roster as a chat message, with whatever was assumed or is in doubt."""

from collections.abc import Iterable

from graph.texts import Markdown, Texts, shorten
from memory.people.roles import Member
from memory.people.roll import Roll
from memory.people.students import ClassStudent, labels

MAX_NAMED = 60
# With several classes, each list is cut shorter.
MAX_NAMED_EACH = 8
MAX_DOUBTS = 10


def of_class(texts: Texts, roll: Roll, *, whole: bool) -> str:
    """Unless it is `whole`, it names only those who need a look."""
    most, label = MAX_NAMED if whole else MAX_NAMED_EACH, labels(roll.students)

    def line(key: str, names: Iterable[str]) -> list[str]:
        every = [shorten(name, 50) for name in names]
        some = texts.series(every[:most])
        if len(every) > most:
            some = texts.plain("and_more", some=some, count=len(every) - most)
        return [texts(key, names=some, count=len(every))] * bool(every)

    def doubted(doubt: str) -> list[str]:
        return [each.card for each in roll.members.values() if each.doubt == doubt]

    counts = {role: len(roll.having(role)) for role in ("tutor", "observer")}
    title = roll.group.title or roll.group.id
    lines: list[str] = [texts("roster_head", title=title, student=len(roll.students), **counts)]
    if whole:
        lines += line("roster_tutors", (with_note(e.card, e.subject) for e in roll.having("tutor")))
        lines += line("roster_students", label.values())
        lines += line("roster_observers", (e.card for e in roll.having("observer") if not e.doubt))
    lines += line("roster_assumed", doubted("assumed"))
    lines += line("roster_admin_parent", doubted("admin_parent"))
    lines += line("roster_says_teacher", doubted("says_teacher"))
    lines += line("roster_no_account", (label[each.key] for each in roll.no_account))
    lines += line("roster_unlisted", (label[each.key] for each in roll.unlisted))
    for doubt in roll.doubtful[:MAX_DOUBTS]:
        accounts = texts.series(shorten(label[each.key], 30) for each in doubt.accounts[:4])
        lines.append(texts("roster_doubt", row=numbered(doubt.listed), accounts=accounts))
    if roll.forgotten:
        lines.append(texts("roster_forgotten", count=roll.forgotten))
    if roll.coverage:
        size = roll.group.options.get("head_count")
        lines.append(texts(roll.coverage, known=len(roll.members), size=size))
    return "\n".join(lines)


def numbered(row: ClassStudent) -> str:
    return with_note(row.name, row.number)


def with_note(name: str, note: str) -> str:
    return f"{name} ({note})" if note else name


def claim(texts: Texts, row: ClassStudent, member: Member) -> Markdown:
    key = "roster_claim_renamed" if member.earlier_card else "roster_claim"
    return texts(key, row=numbered(row), card=member.card, earlier=member.earlier_card)
