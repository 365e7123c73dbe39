"""Count the tokens of the exchange formats with a real tokenizer.

    pip install 'tokenizers<0.23'
    PYTHONPATH=benches python3 benches/tokens/count.py [--binary PATH] [SESSION_CTX_FILE...]

It exits 1 if an index reaches 2,000 tokens.
"""

import argparse
import json
import random
import sys
from collections.abc import Callable
from pathlib import Path

from common import REPOSITORY, Sandbox
from common.history import fill
from tokenizers import Tokenizer  # type: ignore[import-not-found, unused-ignore]

Count = Callable[[str], int]
INDEX_BUDGET = 2000
ALPHABETS = {
    "Chinese": [chr(code) for code in range(0x4E00, 0x9000)],
    "random letters": list("abcdefghijklmnopqrstuvwxyz"),
    "hex and punctuation": list("0123456789abcdef{}[]$%^&*\\"),
}


def compare(box: Sandbox, count: Count, name: str, file: Path, markdown: str = "") -> None:
    v1, v2 = box.root / ".session-ctx.json", box.root / ".session-ctx.v2.json"
    for copy in (v1, v2):
        box.out("convert", "--force", file, copy)
    minified = json.dumps(json.loads(v1.read_text()), separators=(",", ":"), ensure_ascii=False)
    sizes = {"V1": v1.read_text(), "V1 minified": minified, "V2": v2.read_text()}
    sizes |= {"deltas": markdown} if markdown else {}
    print(f"{name}: " + ", ".join(f"{form} {count(text):,}" for form, text in sizes.items()))


def exported(box: Sandbox, count: Count, name: str) -> None:
    box.out("export", "delta", "--out", box.root / "out")
    box.out("export", "session-ctx", "--v1", "--out", box.root / "out")
    deltas = "".join(path.read_text() for path in (box.root / "out/session-deltas").iterdir())
    compare(box, count, name, box.root / "out/.session-ctx.json", deltas)
    print(f"  its briefing at a start: {count(box.out('brief')):,}")


def index_tokens(box: Sandbox, count: Count, name: str) -> int:
    box.out("export", "delta", "--out", box.root / "out")
    tokens = count((box.root / "out/session_index.md").read_text())
    print(f"index, {name}: {tokens:,}")
    return tokens


def gibberish(box: Sandbox, alphabet: list[str]) -> None:
    dice = random.Random(0)
    for number in range(50):
        prompt = " ".join("".join(dice.choices(alphabet, k=8)) for _ in range(40))
        payload = box.payload(f"s{number}", "UserPromptSubmit", prompt=prompt)
        box.out("hook", stdin=payload.read_text())


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target/release/hookctl")
    parser.add_argument("--tokenizer", default="openai-community/gpt2", help="a model's name")
    args = parser.parse_args()
    tokenizer, binary = Tokenizer.from_pretrained(args.tokenizer), args.binary.resolve()

    def count(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False).ids)

    with Sandbox(binary) as box:
        for file in args.files:
            compare(box, count, file.name, file.resolve())
        restore = REPOSITORY / "tests/recordings/restore.sh"
        for line in box.sh(f"sh '{restore}' workday '{box.project}'").strip().split("\n"):
            box.out("hook", stdin=line)
        exported(box, count, "the recorded workday")
    with Sandbox(binary) as box:
        fill(box, 100)
        exported(box, count, "100 generated sessions")
    with Sandbox(binary) as box:
        fill(box, 10_000)
        sizes = [index_tokens(box, count, "10,000 generated sessions")]
    for name, alphabet in ALPHABETS.items():
        with Sandbox(binary) as box:
            gibberish(box, alphabet)
            sizes.append(index_tokens(box, count, f"50 sessions of {name}"))
    return int(max(sizes) >= INDEX_BUDGET)


if __name__ == "__main__":
    sys.exit(main())
