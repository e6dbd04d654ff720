"""Figures as a model would describe them."""

FIGURES = {
    "isosceles-median": (
        "point A 0 4; point B -3 0; point C 3 0; point D 0 0; polygon A B C; segment A "
        "B ticks1; segment A C ticks1; segment B D ticks2; segment D C ticks2; segment "
        "A D dashed: h; right A D C; angle A B C: α; angle A C B: α; segment B C: 6 cm"
    ),
    "circle-tangent": (
        "point O 0 0; point P 5 0; point T 1.8 2.4; point S 1.8 -2.4; circle O 3; line "
        "P T: l; segment P S; segment O T: r = 3; segment O S dashed; segment O P "
        "dashed: 5; right O T P; angle T P O: θ"
    ),
    "three-four-five": (
        "point A 0 3; point B 4 0; point C 0 0; polygon A B C; right A C B; segment A "
        "C: 3 cm; segment C B: 4 cm; segment A B: ?"
    ),
    "parallel-transversal": (
        "point A -3 2; point B 4 2; point C -3 0; point D 4 0; point E 1.155 2; point F"
        " 0 0; line A B parallel1; line C D parallel1; line F E: t; angle B E "
        "(1.732,3): 60°; angle D F E: x; angle A E F: 1; angle C F E: 2"
    ),
    "cuboid": (
        "point A 0 0 0; point B 5 0 0; point C 5 4 0; point D 0 4 0; point A1 0 0 3; "
        "point B1 5 0 3; point C1 5 4 3; point D1 0 4 3; polygon A B B1 A1; polygon A1 "
        "B1 C1 D1; segment A B: 5; segment B C: 4; segment C C1: 3; segment A D dashed;"
        " segment D C dashed; segment D D1 dashed; segment A C dashed; segment A C1 "
        "dashed: 5√2; right A C C1"
    ),
    "inequality": "axis -5 7 1; interval (-inf,-1]: x ≤ -1; interval (3,inf): x > 3",
    "jumps": "axis -5 5 1; jump 0 -3; jump -3 2: +5; dot 2",
    "fractions": "axis 0 2 1/4; dot 3/4: A; dot 4/3; jump 3/4 5/4: +1/2",
    "slope-chinese": (
        "body: 木块; slope 30: θ = 30°; force down 10: 重力 G; force normal 8.66: 支持力 F_N; "
        "force upslope 5: 摩擦力 f"
    ),
    "hanging-mass": "body ball: 2 kg; rope; force up 19.6: T; force down 19.6: mg = 19.6 N",
    "parabola": (
        "axis -3 5; y=x^2-2x-3; point A -1 0; point B 3 0; point P 1 -4: (1, -4); x=1 dashed"
    ),
    "sine": "axis -2pi 2pi pi/2; y=sin(x); y=2cos(x/2)",
    "pulled-crate": (
        "body: 5 kg; floor; force down 49: W = 49 N; force up 34: N; force 30 30: F = "
        "30 N; force left 12: F_{friction}; angle right 30: 30°; arrow right: a"
    ),
    "system": "axis -4 5; interval [-2,inf): x ≥ -2; interval (-inf,3): x < 3",
    "sector": (
        "point O 0 0; point A 4 0; point B -2 2√3; circle O 4 dashed; arc O A B shaded:"
        " 弧长 l; segment O A: 4; segment O B; angle A O B: 120°; segment A B dashed: "
        "$4\\sqrt{3}$"
    ),
    "components": (
        "body; slope 37; force down 10: mg; force normal 8: N; force downslope 6 "
        "dashed: mg sinθ; force into 8 dashed: mg cosθ; arrow downslope: a"
    ),
    "hyperbola": "y=1/x; y=x",
    "thin-triangle": (
        "point A 0 0; point B 10 0; point C 10 1.763; triangle ABC; angle BAC: 10°; "
        "right ABC; segment AB: 100 米; segment BC: 塔高 h₁"
    ),
    "cube": (
        "point D 0 0 0; point A 2 0 0; point B 2 2 0; point C 0 2 0; point D1 0 0 2; "
        "point A1 2 0 2; point B1 2 2 2; point C1 0 2 2; point E 2 2 1; polygon A B B1 "
        "A1; polygon A1 B1 C1 D1; segment B C; segment C C1; segment D A dashed; "
        "segment D C dashed; segment D D1 dashed; segment A E; segment D1 E dashed"
    ),
    "cone": (
        "point O 0 0 0; point P 0 0 4; point A -3 0 0; point B 3 0 0; circle O 3; "
        "segment P A; segment P B: l; segment P O dashed: 4; segment O B dashed: 3; "
        "right P O B"
    ),
    "vt": (
        "axis 0 10 2: t / s; axis 0 25 5: v / (m/s); segment (0,0) (4,20); segment "
        "(4,20) (8,20); segment (8,20) (10,0); polygon (0,0) (4,20) (4,0) shaded"
    ),
    "two-ropes": (
        "body ball; rope 135; rope 60; force 135 5.2: T_1; force 60 7.3: T_2; force "
        "down 10: $mg$; angle up 60: $\\alpha$"
    ),
}
