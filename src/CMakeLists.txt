file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(tenspace PRIVATE ${sources})
