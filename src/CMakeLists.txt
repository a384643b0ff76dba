file(GLOB_RECURSE base CONFIGURE_DEPENDS *.cpp)
set(rest ${base})
set(beyond_the_demo
  "linalg/[^/]*"
  "array/(arrange|histogram|indices|number_format|picks|pipeline|print|sorting)"
  "io/(dlpack|matrix_market[^/]*|text_lines)"
  "space/derived_structure"
  "operators/(conjugate_directions|convolution|diagonal|fourier|messages|resizing)"
  "functionals/threshold")
list(JOIN beyond_the_demo "|" pattern)
list(FILTER rest INCLUDE REGEX "/src/(${pattern})\\.cpp$")
list(FILTER rest EXCLUDE REGEX "/combine.cpp$")
list(REMOVE_ITEM base ${rest})

target_sources(tenspace-base PRIVATE ${base})
target_sources(tenspace PRIVATE ${rest})
