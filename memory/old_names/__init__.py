"""Keeps the import paths of earlier releases working. Homeroom's own code never uses them.

`table.py` says where each released module and name is now. This is in `memory` only because
every other package may import it.
"""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from memory.old_names.table import MEMBERS, MODULES, NAMES

# For each module of today, the released names that it no longer defines.
_LEFT: dict[str, dict[str, str]] = {name: {} for name in MEMBERS}
for _old, _names in NAMES.items():
    _LEFT.setdefault(MODULES.get(_old) or _old, {}).update(_names)


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _OldPath(), is_package=True)
        if name in _LEFT and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None


class _OldPath(Loader):
    """Gives the module that took an old one's place. With no such module, it gives just names."""

    def exec_module(self, module: ModuleType) -> None:
        if successor := MODULES[module.__name__]:
            sys.modules[module.__name__] = importlib.import_module(successor)
        else:
            _add_old_names(module)
            vars(module)["__all__"] = list(NAMES.get(module.__name__, ()))


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_old_names(module)
        for name, holder in MEMBERS.get(module.__name__, {}).items():
            cls, _, method = name.partition(".")
            if method:
                setattr(getattr(module, cls), method, _OldMethod(holder))
            else:
                _add_old_members(getattr(module, cls), holder)


class _OldMethod:
    """Imported only when a program asks for it, on the class or on an instance."""

    def __init__(self, function: str) -> None:
        self._function = function

    def __get__(self, instance: object, owner: type) -> object:
        return pkgutil.resolve_name(self._function).__get__(instance, owner)


def _add_old_names(module: ModuleType) -> None:
    """Each is imported only when a program asks for it."""
    names = _LEFT.get(module.__name__, {})

    def find(name: str) -> object:
        if (submodule := f"{module.__name__}.{name}") in MODULES and name not in names:
            return importlib.import_module(submodule)
        if name not in names:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name(names[name])

    vars(module)["__getattr__"] = find


def _add_old_members(cls: Any, holder: str) -> None:
    def find(self: object, name: str) -> object:
        if name.startswith("_") or name not in (members := vars(pkgutil.resolve_name(holder))):
            # Raises the error that brought us here.
            return object.__getattribute__(self, name)
        return members[name].__get__(self)

    cls.__getattr__ = find


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
