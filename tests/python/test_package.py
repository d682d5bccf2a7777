"""The package as pip installs it."""

import shutil
import subprocess
import sys

import pytest

from tests.support.product import ROOT, fxsleuth


def files(folder):
    return sorted(folder.rglob("*"))


def pip(command, *arguments):
    offline = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", command, *offline, *arguments], check=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the checkout, and the folder that it was installed into."""
    checkout, site = tmp_path_factory.mktemp("check out"), tmp_path_factory.mktemp("site")
    for folder in ("resources/python", "docs"):
        shutil.copytree(ROOT / folder, checkout / folder)
    for name in ("pyproject.toml", "CMakeLists.txt", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    before = files(checkout)
    pip("install", "--target", site, checkout)
    assert files(checkout) == before
    return checkout, site


def python(site, code, *flags, path=""):
    command = [sys.executable, *flags, "-c", f"import sys, fxsleuth; {code}"]
    done = subprocess.run(command, cwd=site, env={"PATH": str(path)}, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()


def test_is_typed_and_has_the_programs_version(installed):
    _, site = installed
    version = fxsleuth("--version").stdout.split()[1]
    assert {path.name for path in site.iterdir()} == {"fxsleuth", f"fxsleuth-{version}.dist-info"}
    assert (site / "fxsleuth/py.typed").exists()


def test_a_wheel_and_a_git_url_give_the_same_package(installed, tmp_path):
    checkout, site = installed
    repository = shutil.copytree(checkout, tmp_path / "repository")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        subprocess.run([*git, *step], check=True)
    pip("wheel", "--wheel-dir", tmp_path, repository)
    [wheel] = tmp_path.glob("fxsleuth-*-py3-none-any.whl")
    expected = {path.relative_to(site) for path in site.rglob("*.py")}
    for name, source in [("wheel", wheel), ("git", f"git+{repository.as_uri()}")]:
        target = tmp_path / name
        pip("install", "--target", target, source)
        assert {path.relative_to(target) for path in target.rglob("*.py")} == expected
        assert "./dev package" in python(target, "fxsleuth.find_binary()")


def test_torch_is_imported_on_first_use(installed):
    _, site = installed
    assert python(site, "import fxsleuth.workers.protocol; print('torch' in sys.modules)") == "False"
    assert "fxsleuth.save needs torch" in python(site, "fxsleuth.save", "-S")


def test_finds_the_program_on_the_path_or_in_the_checkout(installed, tmp_path):
    checkout, site = installed
    find = "print(fxsleuth.find_binary())"
    assert "./dev build" in python(site, find, path=tmp_path)
    built = checkout / "build/release/bin/fxsleuth"
    built.parent.mkdir(parents=True)
    built.touch(mode=0o755)
    assert python(site, find, path=tmp_path) == str(built)
    assert python(checkout / "resources/python", find, path=tmp_path) == str(built)
    (tmp_path / "fxsleuth").touch(mode=0o755)
    assert python(site, find, path=tmp_path) == str(tmp_path / "fxsleuth")
