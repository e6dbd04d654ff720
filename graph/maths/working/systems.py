"""Simultaneous equations, by elimination or substitution."""

import sympy as sp  # type: ignore[import-untyped, unused-ignore]

from graph.maths.algebra import BUILD
from graph.maths.notation import Tree, letters
from graph.maths.working import equations
from graph.maths.working.sheet import Sheet, require
from graph.maths.working.terms import Expr, as_tree, expanded, substituted, tex


def _gap(tree: Tree) -> Expr:
    return expanded(tree[1]) - expanded(tree[2])


def _equation(gap: Expr) -> Tree:
    constant, rest = gap.as_independent(*gap.free_symbols, as_Add=True)
    return ["=", as_tree(rest), as_tree(-constant)]


class _System:
    def __init__(self, sheet: Sheet, trees: list[Tree], unknowns: list[Expr]) -> None:
        self.sheet = sheet
        self.rows = sp.solve([_gap(tree) for tree in trees], unknowns, dict=True)
        require(self.rows and all(len(row) == len(unknowns) for row in self.rows))

    def write(self, name: str, trees: list[Tree], **blanks: Tree | Expr) -> None:
        require(all(sp.simplify(_gap(tree).subs(row)) == 0 for tree in trees for row in self.rows))
        self.sheet.write(name, [tex(tree) for tree in trees], **blanks)

    def eliminate(self, trees: list[Tree]) -> Tree:
        """One equation in one unknown, from two linear ones in two."""
        gaps = [_gap(tree) for tree in trees]
        gaps = [gap * sp.lcm([each.q for each in sp.Poly(gap).coeffs()]) for gap in gaps]
        tidy = [_equation(gap) for gap in gaps]
        if [expanded(tree[1]) for tree in tidy] != [expanded(tree[1]) for tree in trees]:
            self.write("line_up", tidy)

        def effort(x: Expr) -> Expr:
            a, b = (abs(gap.coeff(x)) for gap in gaps)
            return (a + b) / sp.gcd(a, b), bool(gaps[0].coeff(x) * gaps[1].coeff(x) > 0)

        x = min(sorted(gaps[0].free_symbols, key=str), key=effort)
        common = sp.lcm(*(abs(gap.coeff(x)) for gap in gaps))
        scaled = [gap * common / abs(gap.coeff(x)) for gap in gaps]
        if scaled != gaps:
            self.write("match", [_equation(gap) for gap in scaled], x=x)
        adds = scaled[0].coeff(x) != scaled[1].coeff(x)
        if not adds and (scaled[0] - scaled[1]).as_coeff_add()[1][0].could_extract_minus_sign():
            scaled.reverse()
        first, second = map(_equation, scaled)
        sign = "+" if adds else "-"
        both = ["=", [sign, first[1], second[1]], [sign, first[2], second[2]]]
        self.write("add_equations" if adds else "subtract_equations", [both], x=x)
        self.write("collect", [left := _equation(_gap(both))])
        if left[1][0] == "var":
            self.sheet.tell()
        return left

    def reduce(self, trees: list[Tree]) -> None:
        """Find one unknown, and then each of the others from an equation that was set aside."""
        if len(trees) == 1:
            [name] = letters(trees[0])
            equations.one(self.sheet, trees[0], BUILD["var"](name))
            self.sheet.tell()
            return
        gaps = [_gap(tree) for tree in trees]
        ways = [
            (len(letters(tree)) > 1, as_tree(x) not in tree[1:], abs(gap.coeff(x)), place, x.name)
            for place, (tree, gap) in enumerate(zip(trees, gaps, strict=True))
            for x in gap.free_symbols
            if sp.degree(gap, x) == 1 and gap.coeff(x).is_number
        ]
        require(ways)
        mixed, buried, _, place, name = min(ways)
        linear = all(sp.Poly(gap).is_linear and len(gap.free_symbols) == 2 for gap in gaps)
        if len(trees) == 2 and linear and buried:
            rest = [self.eliminate(trees)]
            [name] = letters(*trees) - letters(*rest)
        else:
            x = BUILD["var"](name)
            [form] = sp.solve(gaps[place], x)
            if buried:
                self.write("express", [["=", as_tree(x), as_tree(form)]], x=x)
                if not mixed:
                    self.sheet.tell()
            rest = [substituted(tree, x, form) for n, tree in enumerate(trees) if n != place]
            self.write("substitute", rest, x=x)
        self.reduce(rest)
        if mixed:
            self.put_back(trees[place], BUILD["var"](name))

    def put_back(self, tree: Tree, x: Expr) -> None:
        options = []
        for row in self.rows:
            known = tree
            for other in row.keys() - {x}:
                known = substituted(known, other, row[other])
            require(sp.simplify(_gap(known).subs(row)) == 0)
            options.append(tex(known))
        self.sheet.write("put_back", *options, equation=tree)


def solve(sheet: Sheet, trees: list[Tree], names: list[str]) -> None:
    unknowns = [BUILD["var"](name) for name in names]
    require(len(trees) == len(names))
    system = _System(sheet, trees, unknowns)
    system.reduce(trees)
    sheet.write(
        "solution", *([f"{tex(x)} = {tex(row[x])}" for x in unknowns] for row in system.rows)
    )
