"""The order of study: prerequisites first, and subjects by turns."""

from collections import defaultdict, deque
from collections.abc import Sequence

from schedules.study_plans.types import MAX_TOPICS, Topic

Key = tuple[str, str]


def key(topic: Topic) -> Key:
    return topic["subject"], topic["title"]


def prerequisites(topics: Sequence[Topic]) -> dict[Key, set[Key]]:
    """What each topic needs first. A model wrote it, so unknown titles and cycles are ignored."""
    named: dict[str, list[Key]] = defaultdict(list)
    for topic in topics:
        named[topic["title"].strip().casefold()].append(key(topic))
    needs: dict[Key, set[Key]] = {key(topic): set() for topic in topics}
    for topic in topics:
        for title in topic.get("after", ()):
            found = named.get(title.strip().casefold(), [])
            own = [each for each in found if each[0] == topic["subject"]]
            needs[key(topic)].update((own or found)[:1])
    reach = {each: _reachable(each, needs) for each in needs}
    return {each: {one for one in first if each not in reach[one]} for each, first in needs.items()}


def in_order(topics: list[Topic], needs: dict[Key, set[Key]]) -> list[int]:
    """The places of the first `MAX_TOPICS` topics, in an order that can be cut at any point."""
    subjects: dict[str, list[int]] = defaultdict(list)
    for place, topic in enumerate(topics):
        subjects[topic["subject"]].append(place)
    spread = {place: n / len(group) for group in subjects.values() for n, place in enumerate(group)}
    waiting = sorted(spread, key=lambda place: spread[place])
    order: list[int] = []
    done: set[Key] = set()
    while waiting and len(order) < MAX_TOPICS:
        ready = [place for place in waiting if needs[key(topics[place])] <= done]
        # A subject keeps its own order, unless every subject is waiting.
        in_turn = (place for place in ready if subjects[topics[place]["subject"]][0] == place)
        place = next(in_turn, ready[0])
        subjects[topics[place]["subject"]].remove(place)
        waiting.remove(place)
        order.append(place)
        done.add(key(topics[place]))
    return order


def sittings(topics: list[Topic], shares: list[int], needs: dict[Key, set[Key]]) -> list[int]:
    """Each topic's place, once for each of its sittings, with every subject spread evenly.

    `topics` are in order already. One begins only when its prerequisites have had their sittings.
    """
    queues: dict[str, deque[int]] = defaultdict(deque)
    places: dict[Key, int] = {}
    for place, topic in enumerate(topics):
        queues[topic["subject"]].extend([place] * shares[place])
        places.setdefault(key(topic), place)
    first = [[places[each] for each in needs[key(topic)]] for topic in topics]
    left = list(shares)
    # How far through the plan each subject's queue began, and how long it was then.
    began = {subject: (0.0, len(queue)) for subject, queue in queues.items()}

    def due(subject: str) -> float:
        at, length = began[subject]
        return at + (1 - at) * (length - len(queues[subject])) / length

    order = []
    while queues:
        held = [name for name, queue in queues.items() if any(left[n] for n in first[queue[0]])]
        subject = min((name for name in queues if name not in held), key=due)
        for name in held:  # so that it takes turns when freed, rather than catching up at once
            began[name] = max(due(subject), due(name)), len(queues[name])
        order.append(queues[subject].popleft())
        left[order[-1]] -= 1
        if not queues[subject]:
            del queues[subject]
    return order


def _reachable(start: Key, needs: dict[Key, set[Key]]) -> set[Key]:
    found, todo = {start}, [start]
    while todo:
        new = needs[todo.pop()] - found
        found |= new
        todo += new
    return found
