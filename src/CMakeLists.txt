add_executable(wharf_unit_tests EXCLUDE_FROM_ALL)
target_link_libraries(wharf_unit_tests PRIVATE GTest::gmock GTest::gtest_main)
target_compile_options(wharf_unit_tests PRIVATE -O0)

wharf_layer(base LINKS fmt::fmt simdutf::simdutf Threads::Threads ${CMAKE_DL_LIBS})
wharf_layer(types USES base LINKS FastFloat::fast_float nlohmann_json::nlohmann_json)

wharf_layer(formats USES types)
wharf_layer(formats/text USES formats LINKS ${ICONV_LIBRARY})
wharf_layer(formats/csv USES formats/text)
wharf_layer(formats/arrow USES formats LINKS Arrow::arrow_shared)
wharf_layer(formats/parquet USES formats/arrow LINKS Parquet::parquet_shared)
wharf_layer(formats/registry USES formats/csv)

wharf_layer(engine USES formats)

wharf_layer(connectors/files USES engine formats/registry)
wharf_layer(connectors/sql USES engine)
wharf_layer(connectors/mysql USES connectors/sql formats/text LINKS ${MARIADB_LIBRARY} OpenSSL::SSL)
target_include_directories(wharf_connectors_mysql SYSTEM PUBLIC ${MARIADB_INCLUDE_DIR})
wharf_layer(connectors/postgres USES connectors/sql formats/text LINKS PostgreSQL::PostgreSQL)
wharf_layer(connectors/odbc USES connectors/postgres LINKS ${ODBC_LIBRARY})
wharf_layer(connectors/sqlite USES connectors/sql LINKS ${SQLITE_LIBRARY})
wharf_layer(connectors/registry
  USES connectors/files connectors/mysql connectors/odbc connectors/postgres connectors/sqlite)

wharf_layer(cli USES connectors/registry LINKS CLI11::CLI11)
target_compile_definitions(wharf_cli PRIVATE WHARF_VERSION="${PROJECT_VERSION}")

# Arrow brings over a hundred shared libraries, which take longer to load than a small export takes
# to run. What needs them is a module that the program opens on first use.
add_library(wharf-arrow MODULE formats/arrow_module/module.cc)
target_link_libraries(wharf-arrow PRIVATE wharf_formats_parquet)

add_executable(wharf cli/main.cc)
target_link_libraries(wharf PRIVATE wharf_cli)
set_target_properties(wharf PROPERTIES BUILD_RPATH "$ORIGIN/../lib;${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_dependencies(wharf wharf-arrow)
