# wharf_layer(<folder> [USES <folder>...] [LINKS <library>...])
#
# Makes a static library of the sources in src/<folder>. A layer's include path holds a link to its
# own folder and to the folders it uses, so an include against the layering does not compile.
# Files named *_test.cc go into the unit test program instead.
function(wharf_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS")
  string(REPLACE "/" "_" target "wharf_${folder}")
  set(source_dir ${PROJECT_SOURCE_DIR}/src/${folder})

  file(GLOB sources CONFIGURE_DEPENDS ${source_dir}/*.cc)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(${target} STATIC ${sources})

  set(include_dir ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_dir}/${parent})
  file(CREATE_LINK ${source_dir} ${include_dir}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${include_dir})

  list(TRANSFORM layer_USES REPLACE "/" "_")
  list(TRANSFORM layer_USES PREPEND wharf_)
  target_link_libraries(${target} PUBLIC ${layer_USES} ${layer_LINKS})

  if(tests)
    target_sources(wharf_unit_tests PRIVATE ${tests})
    target_link_libraries(wharf_unit_tests PRIVATE ${target})
  endif()
endfunction()

# wharf_connector(<name> [USES <folder>...] [LINKS <library>...])
#
# Makes the layer connectors/<name>, and adds it to `wharf_connectors`, which the registry uses.
function(wharf_connector name)
  wharf_layer(connectors/${name} ${ARGN})
  set(wharf_connectors ${wharf_connectors} connectors/${name} PARENT_SCOPE)
endfunction()
