set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # or programs and their precompiled header would differ in flags

add_library(tenspace-example-support STATIC support/pictures.cpp support/program.cpp)
target_include_directories(tenspace-example-support PUBLIC .)
target_include_directories(tenspace-example-support SYSTEM PRIVATE "${CLI11_INCLUDE_DIR}")
target_compile_definitions(tenspace-example-support PRIVATE EXAMPLES_PHOTOGRAPH="${PROJECT_SOURCE_DIR}/data/camera.png")
target_link_libraries(tenspace-example-support PUBLIC tenspace::tenspace)

tenspace_add_precompiled(tenspace-examples-precompiled LINK tenspace-example-support HEADERS support/program.hpp)

# Each other source is a program.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cpp)
list(FILTER programs EXCLUDE REGEX "^support/")
add_custom_target(tenspace-examples)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE tenspace-example-support)
  set_target_properties(example-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin/examples")
  tenspace_reuse_precompiled(example-${name} tenspace-examples-precompiled)
  add_dependencies(tenspace-examples example-${name})
endforeach()

# A unity build in two files, with each main renamed: a fast check that all compile and link.
add_library(tenspace-joined-examples OBJECT EXCLUDE_FROM_ALL ${programs})
target_link_libraries(tenspace-joined-examples PUBLIC tenspace-example-support)
set_target_properties(tenspace-joined-examples PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12 UNITY_BUILD_UNIQUE_ID main)
