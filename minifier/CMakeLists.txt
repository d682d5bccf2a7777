fxsleuth_library(minifier
    SOURCES
        companions.cpp cut.cpp export.cpp hunt.cpp predicate.cpp search.cpp signature.cpp
        size_algebra.cpp size_nodes.cpp symbol_binding.cpp symbolic_sizes.cpp
        passes/bisect.cpp passes/blame.cpp passes/delete.cpp passes/neighbours.cpp
        repro/module_source.cpp repro/report.cpp repro/script.cpp
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::pt2 nlohmann_json::nlohmann_json)
