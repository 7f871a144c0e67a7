# Installs into a prefix that holds Wharf's libraries too, as a conda environment does.

# Not install(TARGETS): that pads the search path of the built file with an empty entry, by which it
# would load libraries from the current folder. The compiler's own entry has to go as well.
function(wharf_install_binary target folder search_path)
  install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION ${folder})
  install(CODE "
    set(file \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")
    if(CMAKE_INSTALL_DO_STRIP)
      execute_process(COMMAND \"${CMAKE_STRIP}\" \"\${file}\" COMMAND_ERROR_IS_FATAL ANY)
    endif()
    file(RPATH_SET FILE \"\${file}\" NEW_RPATH [[${search_path}]])")
endfunction()

wharf_install_binary(wharf bin "$ORIGIN/../lib:$ORIGIN/../lib/mariadb")
wharf_install_binary(wharf-arrow lib "$ORIGIN")

function(wharf_install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "
    execute_process(COMMAND \"$<TARGET_FILE:wharf>\" completion ${shell}
      OUTPUT_FILE \"${script}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION ${folder})
endfunction()

wharf_install_completion(bash share/bash-completion/completions wharf.bash)
wharf_install_completion(zsh share/zsh/site-functions _wharf)
wharf_install_completion(fish share/fish/vendor_completions.d wharf.fish)

install(FILES LICENSE packaging/wharf.service DESTINATION share/wharf)
install(FILES build/web/licenses.md DESTINATION share/wharf/licenses RENAME web-app.md)
install(FILES examples/orders.csv examples/pipeline.yaml examples/regions.csv
  DESTINATION share/wharf/examples)
