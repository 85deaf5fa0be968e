import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.made import made_bundle, made_controller
from support.programs import STRICT, run
from velc.emit.names import bundle_name, comment_text, index_names

IDENTIFIER = re.compile("[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("rooms9", "rooms9"),
        ("Quad_Ring", "Quad_Ring"),
        ("int", "int"),
        ("2 rooms", "task_2_rooms"),
        ("Café-2", "Cafe_2"),
        ("θ", "theta"),
        ("車", "u8eca"),
        ("__a__b__", "a_b"),
        ("...", "task"),
        ("float", "task_float"),
        ("PID", "task_PID"),
        ("uint8", "task_uint8"),
    ],
)
def test_bundle_names(stem, name):
    assert bundle_name(stem) == name


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(), max_size=150))
def test_any_stem_gives_an_identifier_that_is_its_own_name(stem):
    name = bundle_name(stem)
    assert IDENTIFIER.fullmatch(name)
    assert bundle_name(name) == name


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("xX_2θΘé")))
def test_colliding_names_get_distinct_indices(names):
    indices = index_names("made_state", names)
    assert len(set(indices)) == len(names)
    assert all(map(IDENTIFIER.fullmatch, indices))


def test_a_comment_shows_what_it_cannot_hold():
    assert comment_text("θ_1 */") == "<U+03B8>_1 <U+002A><U+002F>"


@pytest.mark.parametrize("stem", ["2 rooms", "int", "float", "pid", "size", "stdio", "Mixed", "FLT", "θ"])
@pytest.mark.parametrize("compiler", [("gcc", "-std=gnu99"), ("g++", "-xc++")])
def test_awkward_names_compile_beside_the_standard_headers(tmp_path, stem, compiler):
    states = ("int", "θ", "Θ", "x", "X", "x_2", "_", "*/ int x; /*", "a??/\n#error", "{{ name }}", "\u202e\\")
    name = bundle_name(stem)
    made_bundle(tmp_path, made_controller(states=states, inputs=("x", "class"), angles=(1,), history=1), name)
    headers = "".join(f"#include <{header}.h>\n" for header in ("float", "math", "stdint", "stdio", "stdlib", name))
    indices = ", ".join(f"{name.upper()}_{index}" for index in ("STATE_INT", "STATE_THETA_2", "INPUT_CLASS"))
    (tmp_path / "user.c").write_text(f"{headers}int indices[] = {{{indices}}};\n")
    assert run(*compiler, *STRICT, "-fsyntax-only", "-I.", f"{name}.c", "user.c", cwd=tmp_path) == ""
