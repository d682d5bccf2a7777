fxsleuth_library(minifier
    SOURCES
        cut.cpp export.cpp hunt.cpp predicate.cpp search.cpp signature.cpp symbolic_sizes.cpp
        passes/bisect.cpp passes/blame.cpp passes/delete.cpp
        repro/module_source.cpp repro/report.cpp repro/script.cpp
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::pt2 nlohmann_json::nlohmann_json)
