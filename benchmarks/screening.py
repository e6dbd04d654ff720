"""How many tables of people and answer keys are noticed, and how many other files are held back.

    python -m benchmarks.screening [--photos] [FOLDER...]

Each model-labelled case is saved in every format. The files in a FOLDER are taken to be ordinary
teaching files, so any that is noticed is a false alarm.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from knowledge import chunks, exams, readers, screening
from knowledge.errors import BadFile
from knowledge.readers import child
from tests.support import screening_cases, tables


def cases(photos: bool, folders: list[Path]) -> Iterator[tuple[str, str, bytes, str]]:
    """Each file's group, name and content, and what it holds."""
    for stem, title, content, holds in screening_cases.CASES:
        group = holds or "teaching"
        if isinstance(content, str):
            yield group, f"{stem}.txt", content.encode(), holds
            continue
        for suffix in tables.FORMATS:
            if photos or suffix != ".png":
                yield group, stem + suffix, tables.saved(content, suffix, title), holds
    for folder in folders:
        for path in sorted(folder.iterdir()):
            yield "given", path.name, path.read_bytes(), ""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("--photos", action="store_true", help="also as pictures, read by OCR")
    options.add_argument("folders", nargs="*", type=Path)
    args = options.parse_args()
    # Read in this process: starting one for each of several hundred small files takes minutes.
    child.inside = True
    total, right, seconds, characters = Counter[str](), Counter[str](), 0.0, 0
    for group, name, content, holds in cases(args.photos, args.folders):
        try:
            parsed = exams.parse(content, name, readers.read_bytes(content, name))
        except BadFile as problem:
            print(f"unread: {problem}")
            continue
        parts = chunks.split(parsed.keyless)[1]
        started = time.process_time()
        found = screening.holds(name, parts, parsed.questions)
        seconds += time.process_time() - started
        characters += sum(len(part.text) for part in parts)
        total[group] += 1
        right[group] += found == holds
        if found != holds:
            print(f"wrong: {name} ({group}) was taken for {found or 'teaching'}")
    for group, count in total.items():
        print(f"{group}: {right[group]} of {count} right")
    print(f"{seconds:.1f} s of CPU for {characters:,} characters")


if __name__ == "__main__":
    main()
