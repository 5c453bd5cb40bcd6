# SPDX-License-Identifier: LGPL-2.1-or-later
# index.py FILE NLINES: indexes the words of its first lines, and prints which lines are most alike.
import collections
import itertools
import json
import sys


class Index:
    def __init__(self) -> None:
        self.lines_by_word: dict[str, list[int]] = collections.defaultdict(list)

    def add(self, number: int, words: list[str]) -> None:
        for word in words:
            self.lines_by_word[word].append(number)

    def likest(self, words: list[str]) -> tuple[int, int]:
        scores: dict[int, int] = {}
        for word in words:
            lines = self.lines_by_word[word]
            for number in lines[-8:]:
                scores[number] = scores.get(number, 0) + 1000 // len(lines)
        return max(((score, number) for number, score in scores.items()), default=(0, 0))


index = Index()
pairs: list[tuple[int, int, int]] = []
with open(sys.argv[1], encoding="ascii") as file:
    for number, line in enumerate(itertools.islice(file, int(sys.argv[2]))):
        words = sorted(set(line.split()))
        pairs.append((*index.likest(words), number))
        index.add(number, words)
print(json.dumps(sorted(pairs)[-10:]))
