# A folder includes only the folders before it, and vendor libraries are named only in backends/.
cmake_minimum_required(VERSION 3.25)

set(layers core kernel math array linalg io space fusion operators imaging pde functionals solvers distributed)
foreach(layer IN LISTS layers)
  list(APPEND allowed ${layer})
  file(GLOB_RECURSE files "${ROOT}/include/tenspace/${layer}/*" "${ROOT}/src/${layer}/*")
  if(NOT files)
    message(SEND_ERROR "${layer} has no files")
  endif()
  if(EXISTS "${ROOT}/include/tenspace/${layer}") # fusion is private
    file(READ "${ROOT}/include/tenspace/${layer}/${layer}.hpp" folder_header)
  endif()

  foreach(file IN LISTS files)
    file(STRINGS "${file}" includes REGEX "^#include (<tenspace/|\")")
    foreach(line IN LISTS includes)
      string(REGEX REPLACE "^#include (<tenspace/|\")([a-z]+).*" "\\2" folder "${line}")
      if(NOT folder IN_LIST allowed)
        message(SEND_ERROR "${file} must not include from ${folder}")
      endif()
    endforeach()

    file(STRINGS "${file}" private_includes REGEX "^#include \"")
    if(private_includes AND file MATCHES "/include/tenspace/")
      message(SEND_ERROR "${file} is installed, so it cannot include from src/")
    endif()

    file(STRINGS "${file}" vendor_calls REGEX "(cuda|cublas|cufft|cusolver|cusparse)[A-Z_]|fftwf?_|cblas_|MPI_[A-Z][a-z_]+\\([^)]")
    if(vendor_calls)
      message(SEND_ERROR "${file} names a vendor library: ${vendor_calls}")
    endif()

    cmake_path(GET file FILENAME name)
    file(STRINGS "${file}" teams REGEX "TeamPolicy")
    if(teams AND NOT name STREQUAL launch.hpp)
      message(SEND_ERROR "${file} must use launch_teams, whose shapes are checked against each GPU's limits")
    endif()

    if(file MATCHES "/include/tenspace/${layer}/" AND NOT file MATCHES "/detail/[^/]*(/[^/]*)?$" AND NOT name STREQUAL "${layer}.hpp"
       AND NOT folder_header MATCHES "/${name}>")
      message(SEND_ERROR "${layer}.hpp does not include ${name}")
    endif()
  endforeach()
endforeach()
