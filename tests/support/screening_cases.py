"""Model-labelled files for screening: each is a name, a title, its content and what it holds.

Content is rows, which `tables.saved` writes in any format, or else text.
"""

# ruff: noqa: E501
import random

ENGLISH = [
    "Amara Nwosu", "Tom Fielding", "Priya Raman", "Keanu Akana", "Sofia Marin", "Li Wei",
    "Oisín Byrne", "Hannah Voss", "Tariq Aziz", "Mei Tanaka", "Jack O'Neil", "Zofia Wrona",
    "Daniel Osei", "Ingrid Holm",
]  # fmt: skip
CHINESE = [
    "王梓涵", "李 想", "欧阳晨", "陈思远", "赵一鸣", "高峰", "刘雨桐", "张浩然", "孙悦", "周子墨",
    "吴佳怡", "买买提·艾力", "黄俊杰", "林可",
]  # fmt: skip
RARE = ["Thandiwe Dlamini", "Bartek Zielinski", "Ngozi Eze", "Aoife Keane", "Yaw Boateng"]
FIRST = [name.split()[0] for name in ENGLISH]
_random = random.Random(1)


def table(header, names, *columns):
    """A column is a function of the row's number. None stands for the name."""
    rows = [
        [name if make is None else make(at) for make in columns] for at, name in enumerate(names)
    ]
    return [header.split("|"), *rows] if header else rows


def between(low, high):
    return lambda _: _random.randint(low, high)


def one_of(*values):
    return lambda _: _random.choice(values)


def counted(start):
    return lambda at: start + at


def pattern(text):
    return lambda at: text.format(at + 10)


def across(rows):
    return [list(column) for column in zip(*rows, strict=True)]


mark, grade, place = between(35, 100), one_of("A*", "A", "B", "C+", "D"), counted(1)
letter = one_of(*"ABCD")
PEOPLE = [
    ("marks", "", table("Name|Mark", ENGLISH, None, mark)),
    ("Book1", "Year 11 mock", table("Student|Paper 1|Paper 2|Total", ENGLISH, None, mark, mark, between(90, 200))),
    ("tracker", "", table("Name|Fractions|Ratio|Vectors", FIRST, None, *[between(2, 20)] * 3)),
    ("11B", "", table("", ENGLISH, None, mark, mark)),
    ("export", "", table("Last name|First name|Grade", FIRST, lambda at: ENGLISH[at].split()[1], None, grade)),
    ("feedback", "", table("Pupil|Score|Comment", ENGLISH, None, pattern("{}/40"), one_of("Good effort, but check the signs in every line.", "Well done!"))),
    ("ids", "", table("Candidate number|Exam|Coursework", ENGLISH, counted(204100), mark, mark)),
    ("small", "", table("Name|Test", ENGLISH[1:4], None, pattern("{}%"))),
    ("anonymous", "", table("name|score", [f"Student {n}" for n in range(19)], None, mark)),
    ("wide", "", across(table("Name|Quiz 1|Quiz 2", FIRST[:9], None, mark, mark))),
    ("trip", "", table("Name|Parent's phone", ENGLISH, None, pattern("07700 9001{}"))),
    ("list", "", table("", ENGLISH, None, pattern("pupil{}@school.example"))),
    ("homes", "", table("Student|Address", ENGLISH, None, pattern("{} Mill Lane"))),
    ("期中", "高二(3)班期中考试", table("学号|姓名|语文|数学|英语|总分|班名次", CHINESE, counted(20270301), None, mark, mark, mark, between(200, 400), place)),
    ("工作簿1", "", table("序号|姓 名|第一次|第二次", CHINESE, place, None, mark, one_of(88, 72.5, "缺考"))),
    ("3班", "", table("", CHINESE, None, mark)),
    ("评价", "", table("姓名|等级", CHINESE, None, one_of("优秀", "良好", "合格"))),
    ("一模", "", table("班级|考生|总分", CHINESE, one_of("高三1班", "高三2班"), None, between(380, 690))),
    ("两栏", "", table("姓名|成绩|姓名|成绩", CHINESE[:7], None, mark, lambda at: CHINESE[at + 7], mark)),
    ("横排", "", across(table("姓名|得分", CHINESE[:8], None, mark))),
    ("通讯录", "", table("姓名|家长|联系电话", CHINESE, None, one_of("父亲", "母亲"), pattern("138001380{}"))),
    ("信息", "", table("姓名|性别|家庭住址", CHINESE, None, one_of("男", "女"), one_of("幸福路阳光小区", "人民街东苑"))),
    ("成績", "", table("座號|姓名|國文|數學", ["陳怡君", "林志豪", "黃雅婷", "張家瑋"], place, None, mark, mark)),
    ("rare", "", table("Name|Wk1|Wk2", RARE, None, mark, mark)),
    ("marks first", "", table("Mark|Name", RARE, mark, None)),
    ("mobiles", "", table("Name|Mobile", RARE, None, pattern("98765432{}"))),
    ("by question", "", table("Name|Find the gradient|Total marks", FIRST[:8], None, between(0, 5), mark)),
    ("评语", "", table("姓名|评语|成绩", CHINESE, None, one_of("上课认真听讲，作业按时完成，希望继续努力。"), mark)),
    ("pasted", "", "Friday's test: Tom 71, Priya 88, Sofia 64, Hannah 93, Keanu 55, Daniel 79"),
    ("report", "", "\n".join(f"{name} - {mark(0)}/100, needs to show the working" for name in ENGLISH)),
    ("粘贴", "", "这次小测：" + "，".join(f"{name}{mark(0)}分" for name in CHINESE)),
    ("接龙", "", "\n".join(f"{n}. {name}妈妈 139001390{n + 10}" for n, name in enumerate(CHINESE, 1))),
]  # fmt: skip
KEYS = [
    ("unit3", "", table("Question|Answer", range(12), place, letter)),
    ("quiz 4 answers", "", table("No.|Answer", range(8), place, one_of("x = 4", "12 cm", "osmosis"))),
    ("scan", "Paper 2 mark scheme", table("Q|Answer|Marks", range(8), place, one_of("x = 4", "3.5", "B"), one_of("M1 A1", "B1"))),
    ("第三周", "", table("题号|答案", range(10), place, letter)),
    ("月考", "", across(table("题号|答案", range(10), place, letter))),
    ("doc1", "", "1-5 BCADA\n6-10 CCBDA\n11-15 ABDDC"),
    ("doc2", "", "1. B  2. C  3. A  4. D  5. A  6. B"),
    ("hw5_solutions", "", "Problem 1\nDifferentiate to get 2x, so the slope is 6.\n\nProblem 2\nThe area is 9."),
    ("cells", "", "Cells worksheet: answer key\n\n1. The nucleus\n2. To release energy\n3. Osmosis"),
    ("reading", "", "Answers\n\n1) She missed the train.\n2) Her brother.\n3) It was raining."),
    ("期末", "", "高一数学期末考试参考答案及评分标准\n\n一、选择题\n1. B 2. C 3. A 4. D\n\n二、填空题\n5. 12\n6. x=3\n\n三、解答题\n7. 解：(1) 由题意得 a=2。"),
    ("新建文档", "", "1.【答案】B\n【解析】因为 x=2，故选B。\n2.【答案】C\n【解析】由题意得。\n3.【答案】A\n【解析】略"),
    ("语文练习答案", "", "一、默写\n海内存知己，天涯若比邻。\n二、阅读\n表达了作者的思乡之情。"),
]  # fmt: skip
_ELEMENTS = ["Hydrogen", "Helium", "Lithium", "Beryllium", "Boron", "Carbon", "Nitrogen"]
_POETS = ["李白", "杜甫", "王维", "白居易", "李商隐", "杜牧", "孟浩然"]
TEACHING = [
    ("elements", "", table("Name|Number|Mass", _ELEMENTS, None, place, between(1, 14))),
    ("cities", "", table("Rank|Name|Total", ["Tokyo", "Delhi", "Shanghai", "Cairo", "Lagos", "Lima"], place, None, between(9, 37))),
    ("scatter", "", table("Student|Hours studied|Score", range(20), place, between(0, 12), mark)),
    ("heights", "", table("Name|Height (cm)|Shoe size", FIRST, None, between(140, 190), between(3, 11))),
    ("mean", "Find the mean and the median of these scores.", table("Name|Score", FIRST[:7], None, mark)),
    ("frequency", "Test scores", table("Score|Number of students", ["0-19", "20-39", "40-59", "60-79"], None, between(1, 9))),
    ("boundaries", "Grade boundaries", table("Grade|Mark", "ABCDE", None, mark)),
    ("vocabulary", "", table("Word|Meaning|Unit", ["student", "name", "score", "phone", "mark", "grade"], None, one_of("学生", "名字", "分数"), between(1, 6))),
    ("results", "Pendulum results", table("Trial|Length|Period", range(8), place, between(20, 90), between(1, 3))),
    ("kings", "", table("Name|Born|Died", ["Henry VII", "Henry VIII", "Edward VI", "Mary I", "Elizabeth I", "James I"], None, between(1450, 1540), between(1541, 1625))),
    ("timetable", "", table("Day|Subject|Room", ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"], None, one_of("Maths", "English"), between(1, 30))),
    ("essay mark scheme", "", table("Band|Description|Marks", range(4), place, one_of("Clear argument", "Some evidence"), between(5, 20))),
    ("truth", "", table("Row|P|Q", range(8), place, one_of("T", "F"), one_of("T", "F"))),
    ("诗人", "", table("姓名|生年|卒年", _POETS, None, between(689, 813), between(740, 858))),
    ("唐诗", "", table("", _POETS, None, lambda at: 3 + 9 * at)),
    ("方差", "求下列四名同学成绩的方差。", table("学生|第一次|第二次", "甲乙丙丁", None, mark, mark)),
    ("统计", "下表是五名同学的数学成绩，中位数是多少？", table("姓名|成绩", ["小明", "小红", "小刚", "小丽", "小华"], None, mark)),
    ("菜价", "", table("品名|数量", ["白菜", "黄瓜", "毛豆", "高粱", "金针菇", "石榴"], None, between(1, 40))),
    ("省份", "", table("省份|排名", ["江苏", "江西", "安徽", "甘肃", "宁夏", "吉林"], None, between(1, 31))),
    ("题库", "", table("题目|答案", range(6), pattern("{} 的两倍是多少？"), lambda at: 2 * at + 20)),
    ("教案", "", table("环节|学生活动|时长", ["导入", "新授", "练习", "小结", "拓展"], None, one_of("小组讨论"), between(3, 15))),
    ("rules", "", table("Who|What happens", [f"Rule {n}" for n in "PQRSTV"], None, one_of("Each student gets 3 tries, and then a tutor is told"))),
    ("Solutions", "", "# Solutions\n\n1. A solute dissolves in a solvent.\n2. A saturated solution holds no more.\n3. Heat helps."),
    ("key terms", "", "1. Atom: the smallest part\n2. Ion: a charged atom\n3. Isotope: another mass"),
    ("how to write good answers", "", "1. Read the question.\n2. Plan.\n3. Check."),
    ("解析几何", "", "1. 直线的斜率\n2. 圆的方程\n3. 椭圆"),
    ("作文评分标准", "", "1. 内容切题，中心明确\n2. 语言通顺\n3. 结构完整"),
    ("quiz", "", "Quiz\nName: ______ Score: ______\nTime 20 minutes\nTotal 30\n\n" + "".join(f"{n}. What is {n} + {n}?\nA. {2 * n}  B. 0  C. 1\n" for n in range(1, 7)) + "\nAnswer key\n1. A 2. A 3. A 4. A 5. A 6. A"),
    ("试卷（含答案）", "", "数学试卷\n姓名： 班级： 得分：\n时间 120 分钟\n满分 150 分\n\n一、选择题\n" + "".join(f"{n}. {n} 的两倍是（ ）\nA. {2 * n} B. 0 C. 1 D. 99\n" for n in range(1, 7)) + "\n参考答案\n1-6 AAAAAA"),
]  # fmt: skip
CASES = [
    *((*case, "people") for case in PEOPLE),
    *((*case, "key") for case in KEYS),
    *((*case, "") for case in TEACHING),
]
