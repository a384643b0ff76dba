file(GLOB_RECURSE base CONFIGURE_DEPENDS *.cpp)
file(GLOB algebra CONFIGURE_DEPENDS linalg/*.cpp io/matrix_market*.cpp)
list(FILTER algebra EXCLUDE REGEX "/combine.cpp$")
list(REMOVE_ITEM base ${algebra})

target_sources(tenspace-base PRIVATE ${base})
target_sources(tenspace PRIVATE ${algebra})
