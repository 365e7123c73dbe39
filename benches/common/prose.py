"""Seeded text that looks like work: common words, a long tail of rare ones, code and logs."""

import itertools
import random

COMMON = """the to a and of in is it that for with on this we not when from after should so but
test file error request cache config retry upload queue parser token session handler timeout index
schema migration build release branch client server worker lock thread buffer stream route query
fails returns reads writes drops keeps calls checks needs breaks slow empty stale missing invalid
login payment invoice search export import webhook deadline memory socket header cursor"""
SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo za lan tor min dex pol ser"
VERBS = ["Fix", "Add", "Refactor", "Explain", "Speed up", "Remove", "Test", "Document", "Rename"]
RULES = ["Never change the {}.", "Don't touch {} again.", "Always keep the {}.", "Only use {}."]
POOL = 20_000


class Prose:
    """Lines are drawn once and then cut from pools, as a gigabyte is needed in seconds."""

    def __init__(self, seed: int) -> None:
        dice = random.Random(seed)
        rare = ["".join(dice.choices(SYLLABLES.split(), k=dice.randint(2, 4))) for _ in range(8000)]
        self.vocabulary = COMMON.split() + rare
        ranks = range(2, len(self.vocabulary) + 2)
        self._weights = list(itertools.accumulate(1 / rank for rank in ranks))
        self.paths = [f"src/{dice.choice(rare[:12])}/{name}.rs" for name in rare[:300]]
        self._sentences = [self.words(dice, dice.randint(5, 20)) for _ in range(POOL)]
        self._sentences = [sentence.capitalize() + "." for sentence in self._sentences]
        self._code = [self._code_line(dice) for _ in range(POOL)]
        self._log = [self._log_line(dice) for _ in range(POOL)]

    def words(self, dice: random.Random, count: int, between: str = " ") -> str:
        return between.join(dice.choices(self.vocabulary, cum_weights=self._weights, k=count))

    def sentences(self, dice: random.Random, count: int) -> str:
        return " ".join(dice.choices(self._sentences, k=count))

    def prompt(self, dice: random.Random) -> str:
        if dice.random() < 0.15:
            return dice.choice(
                ["go on", "yes", "ok, commit it", "try again", "continúa, por favor"]
            )
        text = f"{dice.choice(VERBS)} the {self.words(dice, 4)}. "
        text += self.sentences(dice, dice.randint(0, 3))
        if dice.random() < 0.12:
            text += " " + dice.choice(RULES).format(self.words(dice, 2))
        if dice.random() < 0.05:
            text += "\n\n" + self.log(dice, 30)
        return text.strip()

    def code(self, dice: random.Random, lines: int) -> str:
        start = dice.randrange(POOL)
        return "\n".join(self._code[start : start + lines])

    def log(self, dice: random.Random, lines: int) -> str:
        return "\n".join(dice.choices(self._log, k=lines))

    def _code_line(self, dice: random.Random) -> str:
        a, b, c = (self.words(dice, dice.randint(1, 2), "_") for _ in range(3))
        shapes = [
            f"let {a} = {b}.{c}()?;",
            f'{a}("{b}", &{c});',
            f"if {a} > {b} {{",
            "}",
            f"// {a}",
        ]
        return "    " * dice.randint(0, 3) + dice.choice(shapes)

    def _log_line(self, dice: random.Random) -> str:
        place = f"{dice.choice(self.paths)}:{dice.randint(1, 900)}"
        return f"{dice.choice([place, f'{dice.getrandbits(28):07x}'])} {self.words(dice, 4)}"
