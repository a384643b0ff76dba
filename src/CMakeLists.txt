file(GLOB_RECURSE base CONFIGURE_DEPENDS *.cpp)
file(GLOB rest CONFIGURE_DEPENDS linalg/*.cpp io/matrix_market*.cpp functionals/threshold.cpp
  operators/conjugate_directions.cpp operators/convolution.cpp operators/diagonal.cpp operators/fourier.cpp
  operators/messages.cpp operators/resizing.cpp)
list(FILTER rest EXCLUDE REGEX "/combine.cpp$")
list(REMOVE_ITEM base ${rest})

target_sources(tenspace-base PRIVATE ${base})
target_sources(tenspace PRIVATE ${rest})
