"""Runs ./run on stand-ins for other systems, whose programs are scripts that keep a log."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BASICS = "awk bash cat dirname env grep head id mkdir mktemp mv paste realpath rm sha256sum sort"

APT = """
case " $* " in
  *" indextargets "*) printf '%s\\n' {sources} ;;
  *" --simulate "*) echo "Inst cmake ({cmake}-1 main)" ;;
  *" source "*)
    list=$(grep -o 'SourceList=[^ ]*' <<<"$*") && grep -qF '{mirror}' "${{list#*=}}" || exit 100
    if [[ $* == *--print-uris* ]]; then echo {archive}; else echo other bytes >{archive}; fi ;;
esac
"""
THIRD_PARTY = "'file:/a/vendor/debian/ noble'"
MIRROR = "file:/mirror/ubuntu/ noble"


class OtherSystems(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in "scripts", "cmake":
            shutil.copytree(ROOT / name, self.folder / name)
        shutil.copy(ROOT / "run", self.folder)
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        for name in BASICS.split():
            (self.bin / name).symlink_to(shutil.which(name))
        self.log = self.folder / "log"
        self.log.touch()
        self.program("uname", "echo Linux")
        self.program("nproc", "echo 2")
        self.program("sudo", 'exec "$@"')

    def program(self, name, text=""):
        path = self.bin / name
        path.write_text(f'#!{self.bin}/bash\necho "{name} $*" >>{self.log}\n{text}\n')
        path.chmod(0o755)

    def apt(self, cmake="3.28.3", archive="trilinos_13.2.0.orig.tar.gz"):
        sources = f"{THIRD_PARTY} '{MIRROR}'"
        text = APT.format(sources=sources, mirror=MIRROR, cmake=cmake, archive=archive)
        self.program("apt-get", text)

    def toolchain(self, version="3.28.3", finds="Kokkos|LAPACK", lacks="fftw3.h|zip.h"):
        self.program("ninja")
        self.program("c++", f"[[ $* == *-E* ]] && ! grep -qE '{lacks}'")
        self.program(
            "cmake",
            f"""case $* in
              --version) echo cmake version {version} ;;
              *-DPACKAGE=*) [[ $* =~ -DPACKAGE=({finds})$ ]] ;;
            esac""",
        )

    def run_command(self, command):
        return subprocess.run(
            [self.folder / "run", command],
            env={"PATH": str(self.bin)},
            capture_output=True,
            text=True,
            check=False,
        )

    def assert_refuses(self, *words):
        result = self.run_command("build")
        self.assertNotEqual(result.returncode, 0)
        for word in words:
            self.assertIn(word, result.stdout + result.stderr)
        self.assertLessEqual(len(result.stderr.splitlines()), 4, result.stderr)
        self.assertNotIn("install -y", self.log.read_text())
        self.assertNotIn("--preset", self.log.read_text())

    def test_macos_gets_help_and_a_reason(self):
        (self.bin / "nproc").unlink()
        self.program("uname", "echo Darwin")
        self.assertIn("usage:", self.run_command("help").stdout)
        self.assert_refuses("Linux", "Darwin")

    def test_an_old_cmake_is_named_whether_it_is_installed_or_only_offered(self):
        self.apt(cmake="3.22.1")
        self.assert_refuses("CMake 3.25", "3.22.1")
        self.toolchain(version="3.20.2")
        self.assert_refuses("CMake 3.25", "3.20.2")

    def test_a_system_without_apt_is_told_what_to_provide(self):
        self.assert_refuses("no apt", "cmake", "libpng-dev", "Kokkos Kernels")

    def test_an_own_kokkos_and_blas_need_no_apt(self):
        self.toolchain()
        self.assertEqual(self.run_command("build").returncode, 0)
        self.apt()
        self.assertEqual(self.run_command("build").returncode, 0)
        self.assertIn("cmake --build", self.log.read_text())
        self.assertNotIn("apt-get", self.log.read_text())

    def test_an_own_kokkos_without_a_blas_is_told_so(self):
        self.toolchain(finds="Kokkos")
        self.assert_refuses("libopenblas")

    def test_nothing_is_installed_where_no_mirror_has_the_sources(self):
        self.apt(archive="trilinos_16.1.0.orig.tar.xz")
        self.assert_refuses("no mirror", "CMAKE_PREFIX_PATH", "./run pack")

    def test_ubuntu_downloads_from_its_own_mirror_under_the_same_checksum(self):
        self.apt()
        self.assert_refuses("Downloading", "trilinos_13.2.0.orig.tar.gz: FAILED")

    def test_missing_packages_are_installed_once_the_sources_are_there(self):
        self.apt()
        self.toolchain(finds="nothing", lacks="png.h")
        (self.folder / "build" / "sources").mkdir(parents=True)
        self.assertEqual(self.run_command("build").returncode, 0)
        self.assertRegex(self.log.read_text(), "install -y .*libpng-dev")


if __name__ == "__main__":
    unittest.main()
