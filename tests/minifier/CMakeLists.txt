fxsleuth_test(minifier
    SOURCES
        faults.cpp
        programs.cpp
        all_culprits_test.cpp
        trials_test.cpp
        cut_test.cpp
        export_test.cpp
        hunt_test.cpp
        search_test.cpp
        script_failure_test.cpp
        selection_test.cpp
        signature_test.cpp
    LIBRARIES fxsleuth::minifier nlohmann_json::nlohmann_json)
add_dependencies(minifier_test fxsleuth fxsleuth-worker)

fxsleuth_executable(random_cuts SOURCES random_cuts.cpp LIBRARIES fxsleuth::minifier fxsleuth::pt2 fxsleuth::archive)
add_dependencies(random_cuts fxsleuth-worker)

fxsleuth_test(shrink
    SOURCES programs.cpp workbench.cpp anonymize_test.cpp shrink_test.cpp
    LIBRARIES fxsleuth::minifier fxsleuth::pt2 nlohmann_json::nlohmann_json)
add_dependencies(shrink_test fxsleuth-worker)

fxsleuth_executable(shrink_programs SOURCES shrink_programs.cpp LIBRARIES fxsleuth::minifier fxsleuth::pt2)
add_dependencies(shrink_programs fxsleuth-worker)

fxsleuth_test(numerics SOURCES numerics_test.cpp programs.cpp LIBRARIES fxsleuth::minifier)
add_dependencies(numerics_test fxsleuth-worker)

fxsleuth_test(repro SOURCES programs.cpp replay_test.cpp report_test.cpp LIBRARIES fxsleuth::minifier)
fxsleuth_executable(write_repro SOURCES write_repro.cpp LIBRARIES fxsleuth::minifier)
