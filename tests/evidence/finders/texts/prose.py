"""Made-up prose, in which no two texts are alike by chance."""

import random

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


class Writer(random.Random):
    def words(self, count):
        return " ".join("".join(self.choices(SYLLABLES, k=self.randint(2, 4))) for _ in range(count))

    def texts(self, count, words):
        return [self.words(words) for _ in range(count)]

    def with_one_word_changed(self, text):
        words = text.split()
        words[self.randrange(len(words))] = "zebra"
        return " ".join(words)


def chat(*contents, system=None):
    roles = ["user", "assistant"] * len(contents)
    messages = [{"role": role, "content": content} for role, content in zip(roles, contents, strict=False)]
    return [{"role": "system", "content": system}, *messages] if system else messages
