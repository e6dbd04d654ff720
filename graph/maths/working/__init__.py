"""Works a problem line by line, in the child process. `graph.maths.worked` words the lines."""

from graph.maths.algebra import BUILD
from graph.maths.notation import Tree
from graph.maths.working import arithmetic, calculus, equations, expressions, factors, systems
from graph.maths.working.sheet import Move, Sheet


def work(verb: str, trees: list[Tree], names: list[str], bounds: list[Tree]) -> list[Move]:
    sheet, tree = Sheet(), trees[0]
    x = BUILD["var"]("x" if "x" in names else min(names, default="x"))
    if verb == "solve" and len(names) > 1:
        systems.solve(sheet, trees, names)
    elif verb == "solve":
        equations.solve(sheet, trees, x)
    elif verb == "diff":
        calculus.differentiate(sheet, tree, x)
    elif verb == "integrate":
        calculus.integrate(sheet, tree, x, bounds)
    elif verb == "limit":
        calculus.limit(sheet, tree, x, bounds[0])
    elif verb == "factor":
        factors.factorise(sheet, tree)
    elif arithmetic.is_plain(tree):
        arithmetic.calculate(sheet, tree)
    else:
        expressions.simplify(sheet, tree, verb)
    return sheet.moves
