# wharf_thrift(<target> <file>)
#
# Makes a static library of the code that Thrift generates from a file with one service, "Service".
# The code is made while configuring, so that linters find its headers before any build.
set(thrift_prefix ${PROJECT_SOURCE_DIR}/.env/thrift)
find_program(THRIFT_COMPILER thrift HINTS ${thrift_prefix}/bin REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/version.hpp HINTS ${thrift_prefix}/include REQUIRED)
find_library(THRIFT_LIBRARY thrift REQUIRED)

function(wharf_thrift target file)
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  file(MAKE_DIRECTORY ${folder})
  execute_process(
    COMMAND ${THRIFT_COMPILER} --gen cpp:no_skeleton -out ${folder} ${file}
    COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  # Only Boost is taken from there, so that Thrift's headers are those of its library.
  file(CREATE_LINK ${BOOST_INCLUDE_DIR}/boost ${folder}/boost SYMBOLIC)

  file(GLOB sources ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM PUBLIC ${folder})
  target_link_libraries(${target} PUBLIC ${THRIFT_LIBRARY})
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
