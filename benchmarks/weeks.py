"""Times filling in a week by code, for many plans that fall due together.

python -m benchmarks.weeks [--plans 100] [FILE ...]
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

from sqlalchemy import select

from memory.people import roster
from memory.tables import work
from tests.support.fakes.telegram import FakeTelegram
from tests.support.school import School
from tests.support.weeks import plan_of, store, topic

TOPICS = {
    "数学": ["导数及其应用", "数列"],
    "物理": ["牛顿运动定律", "万有引力与卫星"],
    "化学": ["氧化还原反应", "化学平衡"],
    "生物": ["细胞呼吸与光合作用", "种群与群落"],
    "语文": ["古诗鉴赏", "成语与病句"],
    "英语": ["定语从句", "非谓语动词"],
}


async def main(count: int, files: list[Path]) -> None:
    topics = [topic(subject, title) for subject in TOPICS for title in TOPICS[subject]]
    plan = plan_of(topics, minutes=150, end="2027-06-07")
    with tempfile.TemporaryDirectory() as folder:
        async with FakeTelegram() as tg:
            school = School(tg, Path(folder))
            await school.start()
            await school.stock(*files)
            await school.say(school.student, "/today")
            database = school.app.services.database

            def seed(sql):
                for number in range(100, 100 + count):
                    roster.add_person(sql, f"telegram:{number}", "")
                    roster.join(sql, "telegram:-100", f"telegram:{number}", False)
                    store(sql, plan, school.clock.now(), number, "zh")

            await database.write(seed)
            began = time.process_time()
            await school.app.settle()
            spent = time.process_time() - began
            made = await database.read(lambda sql: sql.execute(select(work.c.questions)).all())
            await school.stop()
    print(f"{count} plans, {len(made)} tasks, {sum(len(row[0]) for row in made)} questions")
    print(f"{spent / count * 1000:.0f} ms of CPU a plan")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=100)
    parser.add_argument("files", nargs="*", type=Path, help="materials; the sample by default")
    options = parser.parse_args()
    asyncio.run(main(options.plans, options.files))
