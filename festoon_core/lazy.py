"""Public namespaces that import each name on first use, which keeps a cold start quick."""

import importlib.util
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path


def export_lazily(module_name: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return `__getattr__` and `__dir__` for a module that exports its `TYPE_CHECKING` imports."""

    def get_attribute(name: str) -> object:
        origins = _parse_origins(module_name)
        if name == "__all__":
            return list(origins)
        if name not in origins:
            raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
        if origins[name] == module_name:
            return importlib.import_module(f"{module_name}.{name}")
        return getattr(importlib.import_module(origins[name]), name)

    return get_attribute, lambda: list(_parse_origins(module_name))


def check_not_shadowed(*package_names: str) -> None:
    """Raise `ImportError` if a user's module hides one of Festoon's top-level packages."""
    for name in package_names:
        origin = getattr(importlib.util.find_spec(name), "origin", None)
        if origin and Path(origin) != Path(__file__).parents[1] / name / "__init__.py":
            raise ImportError(f"{origin} hides Festoon's package {name!r}; rename it", name=name)


@cache
def _parse_origins(module_name: str) -> dict[str, str]:
    """Map each name in the module's `if TYPE_CHECKING:` block to the module it comes from."""
    import ast

    tree = ast.parse(Path(str(sys.modules[module_name].__file__)).read_bytes())
    [block] = (node for node in tree.body if isinstance(node, ast.If))
    imports = (node for node in block.body if isinstance(node, ast.ImportFrom))
    return {alias.name: str(node.module) for node in imports for alias in node.names}
