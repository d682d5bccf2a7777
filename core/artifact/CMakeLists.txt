file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/schemas/*.fbs)
set(generated)
foreach(name pte tflite xnnpack)
    set(headers ${CMAKE_CURRENT_BINARY_DIR}/${name}_generated.h ${CMAKE_CURRENT_BINARY_DIR}/${name}_bfbs_generated.h)
    add_custom_command(OUTPUT ${headers} DEPENDS ${schemas}
        COMMAND flatbuffers::flatc --cpp --scoped-enums --gen-all --gen-name-strings --bfbs-gen-embed --bfbs-builtins
            -o ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/resources/schemas/${name}.fbs)
    list(APPEND generated ${headers})
endforeach()

# The headers that flatc makes of resources/schemas.
add_library(fxsleuth_schemas INTERFACE ${generated})
add_library(fxsleuth::schemas ALIAS fxsleuth_schemas)
target_include_directories(fxsleuth_schemas SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fxsleuth_schemas INTERFACE flatbuffers::flatbuffers)

fxsleuth_library(artifact
    SOURCES artifact.cpp flatbuffer.cpp flexbuffer.cpp graph_builder.cpp pte.cpp pte_data.cpp reading.cpp
        schemas.cpp tflite.cpp xnnpack.cpp
    PUBLIC fxsleuth::graph
    PRIVATE fxsleuth::schemas)
