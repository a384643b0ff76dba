# The Python package. In a build tree it is complete in python/, so that folder can go on PYTHONPATH.

if(NOT SKBUILD) # which has chosen one
  find_program(python_program ${TENSPACE_PYTHON} NO_CACHE REQUIRED)
  set(Python_EXECUTABLE "${python_program}")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cpp)

nanobind_add_module(tenspace-python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF COMPILE_OPTIONS "-w;-fno-strict-aliasing")
set_target_properties(tenspace-python PROPERTIES OUTPUT_NAME _core UNITY_BUILD_BATCH_SIZE 5
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/tenspace")
target_link_libraries(tenspace-python PRIVATE tenspace-solvers tenspace-imaging tenspace-pde)
# Another extension may bring another Kokkos.
target_link_options(tenspace-python PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB modules CONFIGURE_DEPENDS tenspace/*.py tenspace/*.pyi tenspace/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  configure_file("${module}" tenspace/${name} COPYONLY)
endforeach()

# For scripts/tidy.
file(GENERATE OUTPUT include-directories.txt
  CONTENT "$<JOIN:$<TARGET_PROPERTY:nanobind-static,INTERFACE_INCLUDE_DIRECTORIES>,\n>\n")

# The stubs are kept with the sources, since a build for a GPU may be unable to run where it is made.
add_custom_target(tenspace-python-stubs DEPENDS tenspace-python
  COMMAND "${Python_EXECUTABLE}" -B -m nanobind.stubgen --quiet --include-private --module tenspace._core
    --output-file "${CMAKE_CURRENT_SOURCE_DIR}/tenspace/_core.pyi")

if(SKBUILD)
  install(TARGETS tenspace-python DESTINATION tenspace COMPONENT python)
  tenspace_finish_wheel(tenspace-python)
endif()
