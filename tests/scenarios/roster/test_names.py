import pytest

from graph.roster import pupils, which
from graph.roster.pupils import Pupil
from memory.people import cards
from memory.people.roster import Class
from memory.people.students import ClassStudent

PARENTS = (
    "张伟妈妈|李明家长|张伟的爸爸|张伟妈|23号王小明妈妈|高三2班 王小明 母亲|王小明-妈妈13800001111|"
    "家长-李明|王小明(爸爸)|王小明之父|欧阳娜娜奶奶|Tom's mum|Tom’s Dad|James' mother|Tom (parent)|"
    "Mother of Tom|Tom妈妈|张伟妈妈李芳|妈妈-张伟|Toms mum"
)
OTHERS = (
    "王小明|张妈|妈妈|李家长安|马家辉|张大妈|我妈妈最好|爸爸去哪儿|王妈妈|数学老师|Mumford|Dad|"
    "Tom Parent|Mother Goose|Tom's music|23号|叫我爸爸|我爱妈妈|听妈妈的话|Jean-Parent"
)


@pytest.mark.parametrize("card", PARENTS.split("|"))
def test_a_card_that_plainly_says_so_is_a_parents(card):
    assert cards.is_parent(card)


@pytest.mark.parametrize("card", OTHERS.split("|"))
def test_any_other_card_is_not(card):
    assert not cards.is_parent(card)


@pytest.mark.parametrize(
    ("card", "name"),
    [
        ("２３号　王小明", "王小明"),
        ("高三二班王小明🌸", "王小明"),
        ("七(3)班 王小明", "王小明"),
        ("张三2班", "张三"),
        ("李四 3班", "李四"),
        ("Tom Smith 7B", "Smith, Tom"),
    ],
)
def test_a_name_is_found_among_classes_and_numbers(card, name):
    assert cards.name_key(name) in cards.read(card).names


KNOWN = [
    Pupil(ClassStudent(*each), ["class"], "")
    for each in [
        ("qq:1", "a", "王小明", "23", "追风少年"),
        ("qq:2", "b", "张伟", "07", "张伟"),
        ("", "c", "张伟", "8", ""),
        ("qq:4", "d", "李华", "9", "王小明"),
        ("qq:5", "", "12号赵敏-13800001111", "", "12号赵敏-13800001111"),
        ("qq:6", "e", "Smith, Tom", "", "tommy"),
    ]
]


@pytest.mark.parametrize(
    ("typed", "keys", "sure"),
    [
        ("王小明", "qq:1", True),
        ("王小明同学", "qq:1", True),
        ("@追风少年", "qq:1", True),
        ("23号", "qq:1", True),
        ("赵敏", "qq:5", True),
        ("tom smith", "qq:6", True),
        ("7号张伟", "qq:2", True),
        ("张伟", "qq:2 c", False),
        ("5号王小明", "qq:1", False),
        ("小王", "qq:1", False),
        ("孙悟空", "", False),
        ("", "", False),
    ],
)
def test_a_student_is_named_by_real_name_card_or_number(typed, keys, sure):
    found, is_sure = pupils.meant(KNOWN, typed)
    assert ([each.student.key for each in found], is_sure) == (keys.split(), sure)


TITLES = ["高三（2）班数学", "高三12班", "高二三班", "高一3班", "Year 9 Maths", "Class 7B"]


@pytest.mark.parametrize(
    ("words", "places"),
    [
        ("2班", [0]),
        ("高三二班", [0]),
        ("十二班和二班", [0, 1]),
        ("2、12班", [0, 1]),
        ("高二3班", [2]),
        ("3班", []),
        ("2班和9班", []),
        ("year 9 and 7b", [4, 5]),
        ("All my classes", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_a_class_is_named_by_its_title_or_number(words, places):
    groups = [Class(f"qq:{n}", "qq", "", title, "zh", "UTC") for n, title in enumerate(TITLES)]
    assert which.named_classes(groups, words) == [groups[place] for place in places]
