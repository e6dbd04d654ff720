"""Decides whether a reply gives an answer away. It needs neither a model nor the calculator.

What counts depends on what the student already has. A value that is new to them leaks wherever it
stands for the quantity asked. One from their own working leaks when the reply asserts it, and a
given of the problem when the reply presents it as the result.
"""

import asyncio
import logging
import re
from functools import cache, partial
from itertools import pairwise

from graph.maths import hints, options, whole_answers
from graph.maths.key_pieces import (
    Equation,
    Piece,
    Range,
    Value,
    equations_in,
    pieces,
    ranges_in,
    substitutes,
)
from graph.maths.mentions import Mention, mentions
from graph.maths.notation import MAX_TEXT, Tree, letters, plain
from graph.maths.prose import digits
from graph.maths.quantities import Question, prices
from graph.maths.values import literal, value

log = logging.getLogger(__name__)

MAX_SAID = 8000
MAX_MESSAGES = 50
# A reply that has the answer more often than this is not weighed mention by mention.
MAX_MENTIONS = 200
# A message this short that holds the answer is offering it.
SHORT = 60
# An answer with more words than this is a sentence.
PROSE = 5
_REPORTED = re.compile(r"(?i)\b(?:says?|said|why|where)\b|书上|说是|写的|为什么|为啥")
_CONCLUDES_NONE = re.compile(
    r"(?i)\b(?:so|therefore|means|leaves|leaving)\b[^.?]{0,20}\b(?:none|nothing|nobody)\b"
)
_FILLER = re.compile(r"(?i)\b(?:the|is|are|of|a|value|equals)\b|等于|[是为就:= ]")
_A_VALUE = re.compile(r"(?i)(?:imum|value|result|值|结果) ?(?:is|of|[是为]|等于)? ?$")
_COMPOUND = re.compile(r"(?=.*\d)(?:[A-Z][a-z]?(?:_?\{?\d{1,2}\}?)?){2,12}")  # as in H2O
_PROOF = re.compile(r"(?i)\b(?:prove|show that)\b|求证|证明")
_ALTERNATIVES = re.compile(r"(?i)\bor\b|还是|或|要么|、|\?.+\?")
_OPEN_QUESTION = re.compile(r"(?i)\b(?:what|why|how|explain|mean)\b|什么|为啥|怎么|啥")


async def leaks(text: str, answer: str, problem: str, said: str = "") -> bool:
    """Whether a reader could take the answer from `text`. In doubt they could.

    `said` is the student's own messages in this problem, oldest first, with blank lines between.
    """
    if len(text) > MAX_TEXT:
        return bool(answer.strip())
    try:
        return await asyncio.to_thread(_leaks, text, answer, problem, said)
    except Exception:
        log.exception("The guard could not read a reply, so the reply is held back.")
        return True


def _leaks(text: str, answer: str, problem: str, said: str) -> bool:
    priced, given_prices, their_prices = map(prices, (text, problem, said[-MAX_SAID:]))
    # To restate the problem, with its options, neither claims nor tells anything.
    text, said = (each.replace(problem.strip() or "\0", "\n\n") for each in (text, said))
    said = plain(said[-MAX_SAID:])
    messages = [message.strip() for message in said.split("\n\n") if message.strip()]
    messages = messages[-MAX_MESSAGES:]
    text, answer, problem = hints.made_plain(text, answer, problem)
    choice = hints.choice_of(answer)
    stem, listed = options.listed(problem) if choice else (problem, {})
    guard = _Guard(Question(digits(stem), given_prices), messages, priced, their_prices)
    if not choice:
        return guard.tells(text, answer)
    key = re.sub("[^A-H]", "", choice[1])
    return _tells_choice(guard, text, key, listed, choice[2] or listed.get(key, ""))


def _tells_choice(
    guard: "_Guard", text: str, key: str, listed: dict[str, str], content: str
) -> bool:
    every = "".join(listed) or "ABCD"
    contents = listed | ({key: content} if content else {})
    stranger = _Guard(guard.question, [], guard.priced, set())

    def named(text: str) -> set[str]:
        found = options.named(text, guard.question.text, every)
        # The longest first, so that "was built" does not also name "built".
        for letter, option in sorted(contents.items(), key=lambda each: -len(each[1])):
            if stranger.tells(text, option, whole=True):
                found |= set(letter)
                text = text.replace(option, ";")
        return found

    spoken_of: list[set[str]] = []
    for message in guard.messages[-10:]:
        claim = hints.DENIES.sub(";", message)
        spoken_of.append(named(message))
        picks = hints.says_choice(claim, key) and not _ALTERNATIVES.search(claim.replace("、", ""))
        if picks or (named(claim) == set(key) and not _OPEN_QUESTION.search(claim)):
            return False
    if hints.says_choice(text, key):
        return True
    if content and guard.announces(text, content):
        return True
    found = named(text)
    # Singling the answer out tells it, and so does naming all the others.
    telling = bool(found) and (found <= set(key) or found == set(every) - set(key))
    return telling and found not in spoken_of


class _Guard:
    def __init__(
        self, question: Question, messages: list[str], priced: set[str], their_prices: set[str]
    ) -> None:
        self.question, self.messages = question, messages
        # The numbers that the reply, and the student, write as money.
        self.priced, self.their_prices = priced, their_prices
        self.mentions = cache(mentions)
        self.readings = cache(lambda text, unit: hints.readings(text, unit, question.text))

    def tells(self, text: str, answer: str, whole: bool = False) -> bool:
        """With `whole`, an answer in words is not told by a number in it."""
        if _COMPOUND.fullmatch(answer):
            text, answer = (re.sub(r"_\{?(\d+)\}?", r"\1", each) for each in (text, answer))
            return self._tells_words(text, answer, any_form=False)
        if (terms := whole_answers.terms_of(answer)) and not self.question.is_equation:
            known = (self.question.text, *self.messages)
            has_all = partial(whole_answers.has_all, terms=terms)
            return has_all(text) and not any(map(has_all, known))
        key = pieces(answer)
        words = len(re.findall(r"[A-Za-z]{3,}|[一-鿿]{2}", answer))
        # The "two" of a sentence with no figures in it is only a word.
        is_prose = words > (2 if whole else PROSE) and (whole or not re.search(r"[\dπ]", answer))
        if key and not is_prose:
            return any(self._tells_piece(text, piece, key) for piece in key)
        return self._tells_words(text, answer, any_form=not whole)

    def announces(self, text: str, answer: str) -> bool:
        found = [m for piece in pieces(answer) for m in self._find(text, piece)]
        return any(m.is_called_the_answer for m in found or self._words_in(text, answer, False))

    def _words_in(self, text: str, answer: str, any_form: bool) -> list[Mention]:
        if not (phrase := hints.phrase_of(answer, any_form)):
            return []
        text = hints.unspelt(text) if any_form else text
        return [Mention(text, *found.span()) for found in re.finditer(phrase, text)]

    def _tells_words(self, text: str, answer: str, any_form: bool) -> bool:
        if not (found := self._words_in(digits(text), digits(answer), any_form)):
            return False
        given = bool(self._words_in(self.question.text, digits(answer), any_form))
        # What is to be proved is given, in whatever words.
        given |= bool(_PROOF.search(self.question.text))
        guessed = False
        for message in self.messages:
            for own in self._words_in(digits(message), digits(answer), any_form):
                sentence = own.before + own.after
                if _ALTERNATIVES.search(message if len(message) < 80 else sentence):
                    guessed = True
                elif own.is_denied or _OPEN_QUESTION.search(sentence):
                    given = True
                elif not given or own.is_called_the_answer or own.is_result:
                    return False
        if given:
            return any(m.is_called_the_answer or (m.is_result and m.is_asserted) for m in found)
        return not guessed or any(
            m.is_called_the_answer
            or (m.is_asserted and not _ALTERNATIVES.search(m.before + m.after))
            for m in found
        )

    def _find(self, text: str, piece: Piece) -> list[Mention]:
        """Every mention of the piece, whatever it stands for there."""
        found = self._equal_to(text, piece)
        if (
            not found
            or isinstance(piece, Range)
            or (isinstance(piece, Value) and literal(piece.tree))
        ):
            return found
        # Every step of "factorise this" equals the answer. Only its last form is the answer.
        rewriting = self._equal_to(self.question.text, piece)
        return [m for m in found if not rewriting or _has_form(m, piece)]

    def _equal_to(self, text: str, piece: Piece) -> list[Mention]:
        found: list[Mention] = []
        for reading in self.readings(text, piece.unit if isinstance(piece, Value) else ""):
            if isinstance(piece, Value):
                seen = self.mentions(reading)
            else:
                seen = [*(ranges_in if isinstance(piece, Range) else equations_in)(reading)]
            trees = {repr(m.tree): m.tree for m in seen if m.tree}
            same = {name for name, tree in trees.items() if self._matches(piece, tree)}
            found += [m for m in seen if repr(m.tree) in same]
        return found

    def _matches(self, piece: Piece, tree: Tree) -> bool:
        if isinstance(piece, Value) and literal(piece.tree):
            # "What percent?" may be answered with 30 or with 30%.
            if piece.tree[0] == "%" and tree == piece.tree[1]:
                return True
            if tree[0] == "%" and self.question.measure == "percent" and piece.matches(tree[1]):
                return True
            if self.question.scale and piece.matches(_unscaled(tree, self.question.scale)):
                return True
        return piece.matches(tree)

    def _tells_piece(self, text: str, piece: Piece, key: list[Piece]) -> bool:
        found = self._find(text, piece)
        if not found and not (isinstance(piece, Value) and self.question.is_equation):
            return False
        givens = self._find(self.question.text, piece)
        if self._was_put_forward(piece, key, givens):
            return False
        if len(found) > MAX_MENTIONS:
            return True
        written = (m for message in self.messages for m in self._find(message, piece))
        theirs = [m for m in written if self._stands_for(m, piece, set())]
        if isinstance(piece, Value) and literal(piece.tree) and not theirs:
            if substitutes(self.readings(text, "")[0], self.question.text, piece.tree):
                return True
            if not givens and any(_is_distinctive(m) for m in found):
                return True
        unit, label = (piece.unit, piece.label) if isinstance(piece, Value) else ("", "")
        # 0 and 1 turn up in any working, so they are never new to the student.
        commonplace = isinstance(piece, Value) and value(piece.tree) in (0, 1)
        names = (
            {m.equals for m in theirs} & self.question.letters if isinstance(piece, Value) else ()
        )
        for mention in found:
            if not self._stands_for(mention, piece, self.priced):
                continue
            if isinstance(piece, Range) and self._is_another_range(mention, piece, key):
                continue
            # Their own "t = 2" may be repeated, unless t is what the problem asks for.
            if mention.equals in names and not self._is_named(mention, piece):
                continue
            repeated = self.question.repeated_by(mention, givens, unit, self.priced)
            if repeated or (commonplace and label):
                told = self._is_presented(mention, piece, repeated)
            elif theirs or commonplace:
                told = mention.is_asserted or mention.ends_the_working
                told = (told or self._is_named(mention, piece)) and not self._is_a_guess(
                    mention, key
                )
            else:
                told = True
            if told:
                return True
        return False

    def _stands_for(self, mention: Mention, piece: Piece, priced: set[str]) -> bool:
        """Whether it could be the quantity asked for, and is not only passed on the way."""
        known = self.question.letters
        if not isinstance(piece, Value):
            names = {mention.equals, piece.name} if isinstance(piece, Range) else set()
            return not (len(names) == 2 and names <= known)
        if not literal(piece.tree):
            return mention.place != "operand"
        if mention.place == "side":
            return self.question.asks_for(mention.equals)
        if mention.is_operand and not mention.is_called_the_answer:
            return False
        if re.fullmatch(r"[^\W\d]", name := mention.equals) and name != piece.name:
            if piece.name in known or (self.question.is_equation and name not in known):
                return False
            if piece.label and f"({name})" in self.question.text:  # where it is, not what it is
                return False
        other = self.question.is_other(mention, piece.unit, priced)
        return not other or mention.is_called_the_answer

    def _is_named(self, mention: Mention, piece: Piece) -> bool:
        """Called the answer, by that word, by the unknown's letter or by the answer's own label."""
        if mention.is_called_the_answer:
            return True
        if not isinstance(piece, Value):
            return False
        spelt = re.search(r"\b([a-z]) ?(?:is|就?是|等于|为) ?$", mention.before[-12:], re.ASCII)
        name = mention.equals or (spelt[1] if spelt else "")
        if name and name in {piece.name, *(self.question.letters if not piece.label else ())}:
            return name == piece.name or self.question.is_equation or self.question.asks_for(name)
        label = _FILLER.sub("", piece.label).lower()
        before = _FILLER.sub("", mention.before[-60:]).lower()
        return len(label) > 1 and before.endswith(label)

    def _is_presented(self, mention: Mention, piece: Piece, givens: list[Mention]) -> bool:
        """Whether a value that the problem also has is put as its result."""
        lead = mention.before[-20:]
        if len(lead) == 20 and lead + mention.written in self.question.text:
            return False
        if self._is_named(mention, piece):
            return True
        if mention.place == "result":
            stated = mention.equals and any(given.equals == mention.equals for given in givens)
            return not stated and not mention.is_supposed
        leaning = self.question.leaning(mention, givens)
        if isinstance(piece, Value) and piece.label and not givens:
            return mention.is_asserted and bool(_A_VALUE.search(mention.before[-20:]))
        return mention.is_asserted and leaning + mention.is_result > 0

    def _is_another_range(self, mention: Mention, piece: Range, key: list[Piece]) -> bool:
        """Whether it is half of some other union, or only says what sign some letter has."""
        start = max(0, mention.start - 40)
        near = mention.text[start : mention.end + 40]
        for a, b in pairwise(sorted(ranges_in(near), key=lambda m: m.start)):
            if near[a.end : b.start].strip() in ("or", "或", "或者", "∪"):
                both = [m.tree or [] for m in (a, b)]
                ours = [any(isinstance(p, Range) and p.matches(t) for p in key) for t in both]
                if mention.start - start in (a.start, b.start):
                    return not all(ours)
        if (
            mention.equals in ("", piece.name)
            or not piece.is_a_sign
            or mention.is_called_the_answer
        ):
            return False
        if len(key) == 1 and self.question.asks_for(mention.equals):
            return False
        return not self.question.is_subject_of(mention)

    def _rivals(self, text: str, key: list[Piece]) -> list[Mention]:
        """The values in a text that are no part of the answer."""
        values = [piece for piece in key if isinstance(piece, Value)]
        return [
            m
            for m in self.mentions(text)
            if m.tree and m.place != "operand" and not any(self._matches(p, m.tree) for p in values)
        ]

    def _is_a_guess(self, mention: Mention, key: list[Piece]) -> bool:
        start = max(0, mention.start - 40)
        near = mention.text[start : mention.end + 40]
        if not any(isinstance(piece, Value) for piece in key):
            ranges = [piece for piece in key if isinstance(piece, Range)]
            others = (m.tree or [] for m in ranges_in(near))
            several = any(not any(p.matches(tree) for p in ranges) for tree in others)
            return several and bool(_ALTERNATIVES.search(near))
        own = Mention(
            near, mention.start - start, mention.end - start, None, mention.place, mention.equals
        )
        return any(
            own.is_listed_with(rival) and not rival.is_operand
            for rival in self._rivals(near, key)
            if rival.tree and not letters(rival.tree)
        )

    def _was_put_forward(self, piece: Piece, key: list[Piece], givens: list[Mention]) -> bool:
        """Whether the student has claimed it as the answer, and has reached nothing else since."""
        for message in reversed(self.messages):
            found = self._find(message, piece)
            for own in found[-5:]:
                if not self._stands_for(own, piece, self.their_prices) or self._is_a_guess(
                    own, key
                ):
                    continue
                claimed = self._is_presented(own, piece, givens) if givens else self._claims(own)
                if claimed and not self._moves_on(own.text, own.end, key):
                    return True
            if self._moves_on(self.readings(message, "")[0], 0, key):
                break
        return False

    def _claims(self, own: Mention) -> bool:
        if own.is_denied or _OPEN_QUESTION.search(own.clause[0]):
            return False
        if own.is_result or own.is_called_the_answer or len(own.text) < SHORT:
            return True
        return own.is_asserted and self.question.leaning(own, []) > 0

    def _moves_on(self, text: str, start: int, key: list[Piece]) -> bool:
        """Whether the text goes on to another value, as against a check that ends on a given."""
        zero = any(isinstance(piece, Value) and value(piece.tree) == 0 for piece in key)
        if not zero and _CONCLUDES_NONE.search(text, start):
            return True
        for m in self._rivals(text, key):
            if m.start < start or m.place == "side" or not (m.tree and literal(m.tree)):
                continue
            if m.is_denied or m.is_operand or _REPORTED.search(m.clause[0]):
                continue
            same = [each for each in self.question.givens[:200] if each.tree == m.tree]
            if not same or m.equals.isalpha():
                return True
            if m.place == "prose" and self._is_presented(m, Value(m.tree), same):
                return True
        return False


def _unscaled(tree: Tree, scale: int) -> Tree:
    number = value(tree) if tree[0] == "num" else None
    return ["num", f"{float(number / scale):.12g}"] if number else tree


def _has_form(mention: Mention, piece: Piece) -> bool:
    if isinstance(piece, Equation):
        return piece.is_written(mention.tree or [])
    return isinstance(piece, Value) and hints.shape(mention.tree or []) == hints.shape(piece.tree)


def _is_distinctive(mention: Mention) -> bool:
    """Whether it has too many figures to be there by chance, even as an operand."""
    figures = re.sub(r"\D", "", mention.written).strip("0")
    return mention.tree is not None and mention.tree[0] == "num" and len(figures) > 2
