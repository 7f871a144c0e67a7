add_executable(wharf_unit_tests EXCLUDE_FROM_ALL)
target_link_libraries(wharf_unit_tests PRIVATE GTest::gmock GTest::gtest_main)
target_compile_options(wharf_unit_tests PRIVATE -O0)

wharf_layer(base LINKS cereal::cereal fmt::fmt simdutf::simdutf Threads::Threads ${CMAKE_DL_LIBS})
wharf_layer(types USES base LINKS FastFloat::fast_float nlohmann_json::nlohmann_json)

wharf_layer(formats USES types)
wharf_layer(formats/compression USES formats
  LINKS ${BZ2_LIBRARY} ${DEFLATE_LIBRARY} ${ISAL_LIBRARY} ${ZIP_LIBRARY} ${ZSTD_LIBRARY})
wharf_layer(formats/text USES formats LINKS ${ICONV_LIBRARY})
wharf_layer(formats/csv USES formats/text)
wharf_layer(formats/hive_text USES formats/csv)
wharf_layer(formats/records USES formats/text)
wharf_layer(formats/sqoop_text USES formats/csv formats/records)
wharf_layer(formats/json USES formats/records)
wharf_layer(formats/key_value USES formats/records)
wharf_layer(formats/xml USES formats/records LINKS ${EXPAT_LIBRARY})
wharf_layer(formats/xlsx USES formats/compression formats/csv LINKS ${EXPAT_LIBRARY})
wharf_layer(formats/avro USES formats/compression LINKS ${LZMA_LIBRARY} ${SNAPPY_LIBRARY})
wharf_layer(formats/arrow USES formats LINKS Arrow::arrow_shared)
wharf_layer(formats/ipc USES formats/arrow)
wharf_layer(formats/orc USES formats/arrow)
wharf_layer(formats/parquet USES formats/arrow LINKS Parquet::parquet_shared)
wharf_layer(formats/registry
  USES formats/avro formats/hive_text formats/json formats/key_value formats/sqoop_text
    formats/xlsx formats/xml)

wharf_layer(engine USES formats)
wharf_layer(cluster USES engine LINKS OpenSSL::SSL)
file(READ cluster/launcher.py launcher_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cluster/launcher.py)
configure_file(cluster/launcher_source.cc.in launcher_source.cc @ONLY)
target_sources(wharf_cluster PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/launcher_source.cc)
wharf_layer(duckdb USES formats/arrow LINKS ${ADBC_DRIVER_MANAGER_LIBRARY})

wharf_layer(connectors/storage USES formats)
wharf_layer(connectors/object_store USES connectors/storage formats/arrow)
wharf_layer(connectors/sql USES engine)
wharf_layer(connectors/web USES connectors/files)

wharf_thrift(wharf_hive_wire ${CMAKE_CURRENT_SOURCE_DIR}/connectors/hive/service.thrift)
wharf_connector(hive USES connectors/files connectors/sql LINKS wharf_hive_wire OpenSSL::SSL)
wharf_connector(mysql USES connectors/sql formats/text LINKS ${MARIADB_LIBRARY} OpenSSL::SSL)
target_include_directories(wharf_connectors_mysql SYSTEM PUBLIC ${MARIADB_INCLUDE_DIR})
wharf_connector(odbc USES connectors/postgres LINKS ${ODBC_LIBRARY})
wharf_connector(postgres USES connectors/sql formats/text LINKS PostgreSQL::PostgreSQL)
wharf_connector(sqlite USES connectors/sql formats/registry LINKS ${SQLITE3_LIBRARY})
wharf_connector(maprdb USES connectors/web)
wharf_connector(powerbi USES connectors/web)
wharf_connector(tableau USES connectors/hyper connectors/web)
wharf_connector(hyper USES connectors/postgres connectors/storage formats/compression connectors/files
  LINKS OpenSSL::Crypto)
wharf_connector(files USES engine formats/registry connectors/storage)
wharf_layer(connectors/registry USES ${wharf_connectors})

wharf_layer(catalog USES base LINKS nlohmann_json::nlohmann_json OpenSSL::Crypto ${SQLITE3_LIBRARY})
wharf_layer(jobs USES catalog cluster connectors/registry LINKS yaml-cpp::yaml-cpp)
wharf_layer(sqoop USES connectors/registry LINKS ${EXPAT_LIBRARY})
wharf_layer(qubole USES jobs sqoop LINKS ${QUICKJS_LIBRARY})
wharf_web_app(wharf_web_app)
wharf_layer(server USES qubole LINKS OpenSSL::SSL wharf_web_app)
file(READ server/openapi.yaml openapi_source)
file(READ server/qubole.yaml qubole_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS server/openapi.yaml server/qubole.yaml)
configure_file(server/openapi_source.cc.in openapi_source.cc @ONLY)
target_sources(wharf_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/openapi_source.cc)

wharf_layer(cli USES server LINKS CLI11::CLI11)
target_compile_definitions(wharf_cli PRIVATE WHARF_VERSION="${PROJECT_VERSION}")

# Arrow brings over a hundred shared libraries, which take longer to load than a small export takes
# to run. What needs them is a module that the program opens on first use.
file(GLOB arrow_entry_points CONFIGURE_DEPENDS arrow_module/*.cc)
add_library(wharf-arrow MODULE ${arrow_entry_points})
target_link_libraries(wharf-arrow PRIVATE
  wharf_engine wharf_duckdb
  wharf_formats_ipc wharf_formats_orc wharf_formats_parquet wharf_connectors_object_store)
# On the workers of a cluster its libraries lie beside it.
set_target_properties(wharf-arrow PROPERTIES BUILD_RPATH "$ORIGIN")

add_executable(wharf cli/main.cc)
target_link_libraries(wharf PRIVATE wharf_cli)
set_target_properties(wharf PROPERTIES BUILD_RPATH "$ORIGIN/../lib;${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_dependencies(wharf wharf-arrow)

add_executable(wharf_fuzz EXCLUDE_FROM_ALL fuzz/main.cc)
target_link_libraries(wharf_fuzz PRIVATE wharf_formats_registry wharf_formats_orc)
target_link_options(wharf_fuzz PRIVATE -fsanitize=fuzzer)
