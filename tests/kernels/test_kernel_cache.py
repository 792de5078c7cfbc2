"""The cache of compiled code, tried on a tiny package that is edited between imports."""

import ast
import os
import subprocess
import sys
import textwrap
import uuid

import pytest

from plantednet.kernels import jit
from plantednet.kernels.digest import kernel_digest

SOURCES = {
    "__init__": "",
    "unrelated": "OTHER = 1",
    "constants": """
        from typing import NamedTuple
        import numpy as np
        SCALE = 2
        OFFSET = 10
        TABLE = np.zeros(5000, np.int64)
        TABLE[2500] = 100
        class Pair(NamedTuple):
            first: int
            second: int
        """,
    "parts": """
        from JIT import inlined
        from .constants import SCALE
        @inlined
        def scaled(x, extra=0):
            return x * SCALE + extra
        """,
    "primitives": """
        import operator
        from numba import types
        from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
        class Token(types.Type):
            pass
        register_model(Token)(models.OpaqueModel)
        @intrinsic
        def token(_):
            return Token("token")(), lambda context, *_: context.get_dummy_value()
        @intrinsic
        def thousand(_):
            return types.int64(), lambda context, *_: context.get_constant(types.int64, 1000)
        @type_callable(operator.neg)
        def _type(_):
            return lambda value: types.int64 if isinstance(value, Token) else None
        @lower_builtin(operator.neg, Token)
        def _lower(context, *_):
            return context.get_constant(types.int64, 20000)
        def stub():
            pass
        """,
    "overloads": """
        from numba.extending import overload
        from .primitives import stub
        @overload(stub)
        def _stub():
            return lambda: 300000
        """,
    "main": """
        from JIT import kernel
        from . import constants, overloads, unrelated
        from .constants import TABLE, Pair
        from .parts import scaled
        from .primitives import stub, thousand, token
        @kernel
        def total(pair):
            own = scaled(pair.first) + constants.OFFSET + TABLE[2500]
            return own + thousand() + (-token()) + stub()
        def run():
            return total(Pair(1, 3)), bool(total.stats.cache_hits)
        """,
}
TOTAL = 321_112


class Package:
    def __init__(self, parent):
        self.folder = parent / f"tiny_{uuid.uuid4().hex}"
        self.folder.mkdir()
        for name, text in SOURCES.items():
            source = textwrap.dedent(text).replace("JIT", jit.__name__)
            (self.folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        file = self.folder / f"{name}.py"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def start(self, before="", **settings):
        """A process that prints the kernel's value and whether it came from the cache."""
        program = f"from {self.folder.name} import constants, main\n{before}\nprint(main.run())"
        return subprocess.Popen(
            [sys.executable, "-B", "-c", program],
            cwd=self.folder.parent,
            env=os.environ | {"NUMBA_CACHE_DIR": ""} | settings,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, before="", **settings):
        return finish(self.start(before, **settings))

    def entries(self):
        return sorted(self.folder.glob("__pycache__/*"))


def finish(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return ast.literal_eval(output)


@pytest.fixture
def package(tmp_path):
    return Package(tmp_path)


def test_an_edit_to_anything_that_a_kernel_uses_takes_effect(package):
    assert package.run() == (TOTAL, False)
    expected = TOTAL
    for *edit, change in [
        ("constants", "SCALE = 2", "SCALE = 3", 1),
        ("constants", "OFFSET = 10", "OFFSET = 20", 10),
        ("constants", "= 100", "= 200", 100),
        ("constants", "first: int\n    second", "second: int\n    first", 6),
        ("parts", "extra=0", "extra=5", 5),
        ("parts", "+ extra", "- extra", -10),
        ("primitives", "1000)", "2000)", 1000),
        ("primitives", "20000)", "30000)", 10_000),
        ("overloads", "300000", "400000", 100_000),
    ]:
        package.edit(*edit)
        expected += change
        assert package.run() == (expected, False), edit
    assert len(package.entries()) == 1


def test_other_edits_compile_nothing(package):
    package.run()
    package.edit("unrelated", "1", "2")
    package.edit("constants", "SCALE", "UNUSED = 7\nSCALE")
    package.edit("parts", "@inlined", "# A comment moves the lines.\n@inlined")
    assert package.run() == (TOTAL, True)


def test_a_source_edited_after_import_is_not_taken_for_the_code_that_ran(package):
    edit = (
        "import pathlib; file = pathlib.Path(constants.__file__)\n"
        "file.write_text(file.read_text().replace('SCALE = 2', 'SCALE = 3'))"
    )
    assert package.run(edit) == (TOTAL, False)
    assert package.run() == (TOTAL + 1, False)


@pytest.mark.slow
def test_a_constant_patched_for_a_while_does_not_reach_later_processes(package):
    patch = (
        "import sys; from " + jit.__name__ + " import kernel\n"
        "parts = sys.modules[main.__package__ + '.parts']; parts.SCALE = 9\n"
        "exec('def other(x): return scaled(x)', vars(main)); kernel(main.other)(1)\n"
        "parts.SCALE = 2"
    )
    assert package.run(patch) == (TOTAL + 7, False)
    assert package.run() == (TOTAL, False)


@pytest.mark.slow
def test_processors_and_settings_that_compile_at_once_each_keep_their_code(package):
    machines = [{}, {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_BOUNDSCHECK": "1"}]
    for process in [package.start(**machine) for machine in [*machines, {}]]:
        assert finish(process)[0] == TOTAL
    assert len(package.entries()) == len(machines)
    assert [package.run(**machine) for machine in machines] == [(TOTAL, True)] * len(machines)


@pytest.mark.slow
def test_a_damaged_file_is_replaced_and_long_unused_ones_are_removed(package):
    package.run()
    (entry,) = package.entries()
    entry.write_bytes(entry.read_bytes()[:-100])
    abandoned, foreign = entry.with_stem("renamed.0.0"), entry.with_name("notes.txt")
    for file in abandoned, foreign:
        file.touch()
        os.utime(file, (0, 0))
    assert package.run() == (TOTAL, False)
    assert package.run() == (TOTAL, True)
    assert package.entries() == [foreign, entry]


@pytest.mark.slow
def test_a_full_disk_costs_only_time(package):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert package.run(limit) == (TOTAL, False)
    assert package.entries() == []


@pytest.mark.slow
def test_having_no_folder_to_write_in_costs_only_time(package):
    blocked = package.folder / "__pycache__"
    blocked.touch()  # Permissions would not stop root.
    assert package.run(HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (TOTAL, False)


@pytest.mark.slow
def test_our_kernels_have_the_same_digests_whatever_else_is_imported():
    program = f"""
        import importlib, pkgutil, sys, plantednet
        from {kernel_digest.__module__} import kernel_digest
        found = pkgutil.walk_packages(plantednet.__path__, "plantednet.")
        names = [module.name for module in found if "__" not in module.name]
        for name in sorted(names, reverse=sys.argv[1] == "1"):
            for value in list(vars(importlib.import_module(name)).values()):
                if hasattr(value, "py_func") and value.__module__ == name:
                    print(name, value.__name__, kernel_digest(value, ()))
        """
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", textwrap.dedent(program), order],
            env=os.environ | {"PYTHONHASHSEED": order},
            text=True,
        ).splitlines()
        for order in "12"
    )
    assert sorted(first) == sorted(second)
    assert len({line.split()[-1] for line in first}) == len(first) > 50
