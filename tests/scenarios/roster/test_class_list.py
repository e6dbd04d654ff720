from memory.people import class_list, enrolment, students
from memory.people.roster import Class, add_class

CLASS = "qq:1"


def imported(sql, cards, rows):
    """By number, the card of each row's account."""
    add_class(sql, Class(CLASS, "qq", "1", "", "zh", "UTC"))
    enrolment.see(sql, CLASS, {f"qq:{n}": card for n, card in enumerate(cards, 10)}, ())
    class_list.save(sql, CLASS, rows, ())
    found = students.of_class(sql, CLASS, ())
    return {each.number: each.account_name for each in found if each.listed_id and each.person_id}


async def test_only_what_nothing_contests_is_matched(any_database):
    sure = {
        "23": "23号王小明",
        "2": "李 华-13800001111",
        "3": "高三（2）班 赵敏 Amy",
        "04": "张伟4",
        "8": "tom smith",
    }
    others = ["张伟", "孙悦", "孙悦", "11号周杰", "王小", "吴磊的同桌", "郑爽妈妈"]
    names = ["王小明", "李华", "赵敏", "张伟", "Smith, Tom", "张伟", "孙悦", "周杰", "吴磊", "郑爽"]
    rows = list(zip(names, [*sure, "5", "6", "7", "9", "10"], strict=True))

    assert await any_database.write(imported, [*sure.values(), *others], rows) == sure


async def test_importing_again_keeps_matches_and_believes_no_borrowed_name(database):
    await database.write(imported, ["王小明", "李华"], [("王小明", "1")])
    [before, _] = await database.read(students.of_class, CLASS, ())
    rows = [("王小明", "5"), ("李华", "6"), ("赵敏", "7"), ("孙悦", "8")]

    assert await database.write(imported, ["孙悦", "赵敏"], rows) == {"5": "孙悦"}
    assert (await database.read(students.of_class, CLASS, ()))[0].listed_id == before.listed_id
