"""Configures against stand-ins for the Kokkos and the BLAS of other sites."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

KOKKOS = """
add_library(Kokkos::kokkoscore INTERFACE IMPORTED)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
function(kokkos_compilation)
  message("launcher: ${ARGN}")
endfunction()
"""
CUDA = {"VERSION": "4.6.1", "ENABLE_CUDA": "ON", "CXX_COMPILER_ID": "NVIDIA"}


class Sites(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write(
            "KokkosKernelsConfig.cmake", "add_library(KokkosKernels::all_libs INTERFACE IMPORTED)"
        )

    def write(self, name, text):
        (self.folder / name).write_text(text + "\n")

    def kokkos(self, more="", **variables):
        settings = "".join(f"set(Kokkos_{name} {value})\n" for name, value in variables.items())
        self.write("KokkosConfig.cmake", KOKKOS + settings + more)

    def configure(self, text, *options):
        """Returns the status, and the output on one line."""
        start = "cmake_minimum_required(VERSION 3.25)\nproject(site NONE)\n"
        self.write("CMakeLists.txt", start + text)
        command = [
            "cmake",
            "--fresh",
            "-GNinja",
            "-S.",
            "-Bbuild",
            f"-DCMAKE_PREFIX_PATH={self.folder}",
        ]
        result = subprocess.run(
            [*command, "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF", *options],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
            check=False,
        )
        return result.returncode, " ".join(result.stderr.split())

    def find(self, then="", *options):
        return self.configure(f"include({ROOT}/cmake/find_kokkos.cmake)\n{then}", *options)

    def assert_refuses(self, result, *words):
        status, output = result
        self.assertNotEqual(status, 0)
        self.assertEqual(output.count("CMake Error"), 1, output)
        for word in words:
            self.assertIn(word, output)

    def test_a_consumer_without_kokkos_hears_of_the_option(self):
        result = self.find("", "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON")
        self.assert_refuses(result, "TENSPACE_BUILD_KOKKOS")

    def test_the_target_of_trilinos_serves(self):
        self.kokkos(VERSION="4.6.1")
        result = self.find("message(${TENSPACE_KOKKOS_KERNELS})")
        self.assertEqual(result, (0, "KokkosKernels::all_libs"))

    def test_old_versions_and_other_devices_are_refused(self):
        self.kokkos(VERSION="3.3.1")
        self.assert_refuses(self.find(), "3.4 or later")
        self.kokkos(VERSION="4.6.1", ENABLE_HIP="ON")
        self.assert_refuses(self.find(), "without HIP")

    def test_kokkos_3_needs_a_wrapper_that_knows_the_standard(self):
        self.kokkos(**CUDA | {"VERSION": "3.7.2"}, NVCC_WRAPPER=self.folder / "nvcc_wrapper")
        self.write("nvcc_wrapper", "--std=c++17|-std=c++17)")
        self.assert_refuses(self.find(), "C++20", "4.0 or later")
        self.write("nvcc_wrapper", "--std=c++20|-std=c++20)")
        self.assertEqual(self.find(), (0, ""))

    def test_each_cuda_compiler_gets_the_options_that_it_takes(self):
        show = 'message("${TENSPACE_KOKKOS_OPTIONS}")'
        self.kokkos(**CUDA)
        self.assertEqual(self.find(show), (0, "-fopenmp-simd;--expt-relaxed-constexpr"))
        self.kokkos(**CUDA, ENABLE_CUDA_CONSTEXPR="ON")
        self.assertEqual(self.find(show), (0, "-fopenmp-simd"))
        self.kokkos(**CUDA | {"CXX_COMPILER_ID": "Clang"})
        self.assertEqual(self.find(show), (0, "SHELL:-Xarch_host -fopenmp-simd"))

    def test_cxx_files_get_the_flags_of_cmakes_cuda_language(self):
        options = "TARGET Kokkos::kokkoscore PROPERTY INTERFACE_COMPILE_OPTIONS"
        language = CUDA | {"COMPILE_LANGUAGE": "CUDA", "CUDA_ARCHITECTURES": 80}
        self.kokkos(f"set_property({options} $<$<COMPILE_LANGUAGE:CUDA>:-a>)", **language)
        status, output = self.find(f'get_property(flags {options})\nmessage("${{flags}}")')
        self.assertEqual(status, 0)
        for part in "launcher: GLOBAL", "CUDA,CXX>:-a>", "CXX>:-arch=sm_80":
            self.assertIn(part, output)
        self.kokkos(**language | {"CXX_COMPILER_ID": "Clang"})
        self.assert_refuses(self.find(), "COMPILE_AS_CMAKE_LANGUAGE=OFF")

    def test_mkl_gets_the_layers_of_the_compiler(self):
        intel = "/m/libmkl_intel_lp64.so;/m/libmkl_intel_thread.so;/m/libmkl_core.so;/m/libiomp5.so"
        gnu = "/m/libmkl_gf_lp64.so;/m/libmkl_gnu_thread.so;/m/libmkl_core.so;-lgomp"
        self.write(
            "FindLAPACK.cmake",
            f"""foreach(name BLAS LAPACK)
              add_library(${{name}}::${{name}} INTERFACE IMPORTED)
              set_property(TARGET ${{name}}::${{name}} PROPERTY INTERFACE_LINK_LIBRARIES {intel})
            endforeach()""",
        )
        text = f"""include({ROOT}/cmake/find_vendors.cmake)
            get_target_property(blas BLAS::BLAS INTERFACE_LINK_LIBRARIES)
            get_target_property(lapack LAPACK::LAPACK INTERFACE_LINK_LIBRARIES)
            message("${{blas}} ${{lapack}}")"""
        for compiler, layers in ("GNU", gnu), ("IntelLLVM", intel):
            options = f"-DCMAKE_MODULE_PATH={self.folder}", f"-DCMAKE_CXX_COMPILER_ID={compiler}"
            self.assertEqual(self.configure(text, *options), (0, f"{layers} {layers}"))

    def test_other_operating_systems_are_refused(self):
        result = self.configure(f"set(CMAKE_SYSTEM_NAME Darwin)\nadd_subdirectory({ROOT} ours)")
        self.assert_refuses(result, "Linux alone")


if __name__ == "__main__":
    unittest.main()
