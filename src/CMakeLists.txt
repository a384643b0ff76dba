file(GLOB_RECURSE base CONFIGURE_DEPENDS *.cpp)
list(FILTER base EXCLUDE REGEX "/src/distributed/[^/]*$") # see backends/mpi
if(TENSPACE_HAS_LIBZIP)
  list(FILTER base EXCLUDE REGEX "/no_npz.cpp$")
  target_link_libraries(tenspace-base PRIVATE tenspace-libzip)
else()
  list(FILTER base EXCLUDE REGEX "/npz.cpp$")
endif()
set(rest ${base})
set(beyond_the_demo
  "linalg/[^/]*"
  "array/(arrange|counting_sort|histogram|indices|labelling|number_format|picks|pipeline|print|sorting)"
  "io/(dlpack|matrix_market[^/]*|text_lines)"
  "space/(derived_structure|phantom)"
  "operators/(convolution|factors|filtered_back_projection|fourier|messages)"
  "operators/(angle_coverage|margins|ray_geometry|ray_transform|resizing|stencil|wavelet)"
  "functionals/(integral|piecewise_linear_epigraph|quadratic_epigraph|threshold)")
list(JOIN beyond_the_demo "|" pattern)
list(FILTER rest INCLUDE REGEX "/src/(${pattern})\\.cpp$")
list(FILTER rest EXCLUDE REGEX "/combine.cpp$")
list(REMOVE_ITEM base ${rest})

target_sources(tenspace-base PRIVATE ${base})
target_sources(tenspace PRIVATE ${rest})
