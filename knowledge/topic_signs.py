"""The words that show a question to be on a topic whose name questions seldom use."""

# Each topic's names, and its signs. A sign is looked for in the question, in lower case.
_SIGNS = {
    "导数 导数的应用 导数及其应用 函数与导数 微分": (
        "导函数|求导|极值点|极大值|极小值|处的切线|f'(|f′(|f^{\\prime}"
    ),
    "圆锥曲线 解析几何": "椭圆|双曲线|抛物线",
    "立体几何": "棱锥|棱柱|正方体|长方体|二面角|异面直线|四面体",
    "三角函数": "f(x)=\\sin|f(x)=\\cos|y=\\sin|y=\\cos|最小正周期|\\tan \\alpha",
    "解三角形": "的对边分别",
    "概率统计 概率与统计 统计": "概率|方差|中位数|频率分布|抽样",
    "derivative derivatives differentiation": "differentiate|stationary point|dy/dx|f'(|f′(",
    "integration integrals": "integrate|\\int|∫",
    "trigonometry trig": "\\sin|\\cos|\\tan|sin(|cos(|tan(",
}


def signs_of(topic: str) -> list[str]:
    name = topic.strip().casefold()
    return next((signs.split("|") for names, signs in _SIGNS.items() if name in names.split()), [])
