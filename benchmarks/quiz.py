"""The CPU time for a class to start quizzes at once, on a large question bank.

    python -m benchmarks.quiz [--students 45] [--questions 5000]

The whole bot runs in this process with no model, and so does its local Telegram server, whose CPU
time is included. `/help` shows what any message costs.
"""

import argparse
import asyncio
import csv
import importlib
import io
import random
import tempfile
import time
from pathlib import Path

TOPICS = ["momentum", "optics", "circuits", "waves", "vectors", "limits", "series", "moles"]
WORDS = ["body", "force", "speed", "mass", "charge", "angle", "curve", "value", "point", "field"]


def sheet(count: int) -> bytes:
    """Choice questions of about 60 words, each with an explanation as long."""
    chance, text = random.Random(0), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["question", "A", "B", "C", "D", "answer", "analysis", "topic"])
    for number in range(count):
        stem, why = (" ".join(chance.choices(WORDS, k=60)) for _ in range(2))
        options = chance.sample(WORDS, 4)
        topic = chance.choice(TOPICS)
        writer.writerow([f"Case {number}: {stem}?", *options, chance.choice("ABCD"), why, topic])
    return text.getvalue().encode()


async def measure(students: int, questions: int, folder: Path) -> None:
    support = importlib.import_module("tests.support.school")
    async with support.FakeTelegram() as telegram:
        school = support.School(telegram, folder)
        await school.start()
        await school.app.services.library.add(sheet(questions), "bank.csv", "telegram:-100")
        await school.app.services.library.settle()
        users = [telegram.user(100 + number, f"Student {number}") for number in range(students)]
        await school.after(lambda: [school.post(user, "/help") for user in users])
        for text in ("/help", "/quiz", "/quiz optics"):
            started = time.process_time()
            sent = await school.after(lambda t=text: [telegram.say(user, t) for user in users])
            seconds = time.process_time() - started
            asked = sum("Case " in message.text for message in sent)
            print(f"{students} × {text}: {seconds:.2f} s of CPU, {asked} questions asked")
        await school.stop()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("--students", type=int, default=45)
    options.add_argument("--questions", type=int, default=5000)
    args = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(args.students, args.questions, Path(folder)))


if __name__ == "__main__":
    main()
