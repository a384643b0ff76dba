"""The package as a whole: its stubs, its documentation and its examples."""

import inspect
import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import tenspace as ts
from support import ROOT, run_script

PUBLIC = {name: own for name, own in vars(ts).items() if not name.startswith("_")}


def test_the_stubs_are_those_of_the_bindings():
    nanobind = pytest.importorskip("nanobind")
    if f"nanobind=={nanobind.__version__}" not in (ROOT / "tests/requirements.txt").read_text():
        pytest.skip("another nanobind words them differently")
    generator = pytest.importorskip("nanobind.stubgen").StubGen(ts._core, include_private=True)
    generator.put(ts._core)
    kept = Path(ts.__file__).with_name("_core.pyi").read_text()
    assert generator.get() == kept, "build the target tenspace-python-stubs"


def test_each_name_is_described_and_tested():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("*.py"))
    for name, own in PUBLIC.items():
        assert own.__doc__.strip().endswith("."), name
        assert inspect.isclass(own) or re.search(rf"\b{name}\b", tests), name


def test_the_librarys_operators_functionals_and_solvers_are_bound():
    folders = "operators", "functionals", "solvers", "pde", "imaging"
    names = set()
    for path in (
        path for name in folders for path in (ROOT / "include/tenspace" / name).glob("*.hpp")
    ):
        text = re.sub(
            r"namespace detail \{.*?\}  // namespace detail", "", path.read_text(), flags=re.S
        )
        if "namespace tenspace::detail" not in text:
            names |= set(re.findall(r"^(?!template|/)\w[^(=\n]*? (\w+)\(", text, flags=re.M))
    for_cpp_alone = {"every", "pointwise_functional", "shepp_logan_ellipses", "to_string"}
    assert names - set(PUBLIC) == for_cpp_alone


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_snippets_run(page, tmp_path):
    snippets = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), flags=re.M | re.S)
    assert snippets
    (tmp_path / "data").symlink_to(ROOT / "data")

    def can_run(snippet):
        return all(map(find_spec, re.findall(r"^(?:from|import) (\w+)", snippet, flags=re.M)))

    run_script("\n".join(filter(can_run, snippets)), folder=tmp_path)


def errors_of(example, count, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [example, str(count)])
    runpy.run_path(str(ROOT / "examples/python" / example), run_name="__main__")
    lines = re.findall(r"(\w+): relative error (\S+)", capsys.readouterr().out)
    return {name: float(error) for name, error in lines}


def test_training_beats_fbp(capsys, monkeypatch):
    pytest.importorskip("torch")
    errors = errors_of("learned_reconstruction.py", 150, capsys, monkeypatch)
    assert errors["learned"] < 0.7 * errors["FBP"]


def test_both_solvers_beat_fbp(capsys, monkeypatch):
    pytest.importorskip("odl")
    errors = errors_of("ct_with_odl.py", 300, capsys, monkeypatch)
    assert max(errors["ODL"], errors["tenspace"]) < 0.5 * errors["FBP"]


@pytest.mark.parametrize(("setting", "is_gpl"), [("ON", True), ("OFF", False)])
def test_a_wheels_licence_follows_fftw(setting, is_gpl, monkeypatch):
    monkeypatch.setenv("TENSPACE_WITH_FFTW", setting)
    metadata = runpy.run_path(str(ROOT / "python/wheel_metadata.py"))["dynamic_metadata"]({}, {})
    assert ("GPL" in metadata["license"], metadata["version"]) == (is_gpl, ts.__version__)
