# wharf_web_app(<target>)
#
# Makes a static library that holds the build of web/, whose packages ./dev has installed.
set(node_folder ${PROJECT_SOURCE_DIR}/.env/web/bin)
find_program(NPM npm HINTS ${node_folder} REQUIRED)

function(wharf_web_app target)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(web_pack ${PROJECT_BINARY_DIR}/generated/web_app.pack)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
  list(FILTER sources EXCLUDE REGEX "\\.d\\.ts$")
  add_custom_command(
    OUTPUT ${web_pack}
    COMMAND ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${node_folder}
      WHARF_WEB_PACK=${web_pack} ${NPM} run --silent build
    DEPENDS ${sources} ${web}/index.html ${web}/package-lock.json ${web}/vite.config.ts
    WORKING_DIRECTORY ${web}
    COMMENT "Building the web app")

  set(source ${PROJECT_BINARY_DIR}/generated/web_app_pack.cc)
  configure_file(${PROJECT_SOURCE_DIR}/src/server/web_app_pack.cc.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${web_pack})
  add_library(${target} STATIC ${source})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")
endfunction()
