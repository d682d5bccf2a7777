add_subdirectory(process)
add_subdirectory(converter)
add_subdirectory(builtin)
add_subdirectory(reference)

fxsleuth_test(core
    SOURCES graph/expression_test.cpp pt2/pt2_test.cpp reference/reference_test.cpp tensor/tensor_test.cpp
        reference/seeding_test.cpp
    LIBRARIES fxsleuth::pt2 fxsleuth::reference)
add_dependencies(core_test fxsleuth-worker)
