"""Made-up notes, ids and replies. They vary with the seed, so a constant answer fails."""

import random

from grader.student.link import Notes

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Made:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self._used: set[str] = set()

    def word(self) -> str:
        """Six lower-case letters that read like a word. No word is made twice."""
        while True:
            word = "".join(self.random.choices(SYLLABLES, k=3))
            if word not in self._used:
                self._used.add(word)
                return word

    def words(self, count: int) -> str:
        return " ".join(self.word() for _ in range(count))

    def text(self, length: int | None = None) -> str:
        """One line of exactly `length` characters; by default, of 120 to 200."""
        length = length or self.random.randint(120, 200)
        return self.words(length // 7 + 1)[: length - 1].capitalize() + "."

    def id(self) -> str:
        return f"{self.word()}-{self.word()}"

    def notes(self, count: int) -> Notes:
        return Notes({self.id(): self.text() for _ in range(count)})
