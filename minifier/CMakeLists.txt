fxsleuth_library(minifier
    SOURCES
        hunt.cpp result_json.cpp search.cpp settings.cpp signature.cpp trial.cpp
        passes/bisect.cpp passes/blame.cpp passes/delete.cpp passes/neighbours.cpp

        companions.cpp cut.cpp size_algebra.cpp size_nodes.cpp symbol_binding.cpp symbolic_sizes.cpp

        predicates/converter.cpp predicates/predicate.cpp predicates/script.cpp
        predicates/artifact_predicate.cpp predicates/emits.cpp predicates/match.cpp predicates/op.cpp
        predicates/operator_query.cpp predicates/undelegated.cpp

        numerics/diagnosis.cpp

        shrink/shrink.cpp

        export.cpp repro/module_source.cpp repro/replayer.cpp repro/report.cpp repro/script.cpp
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::artifact Pcre2 fxsleuth::pt2 nlohmann_json::nlohmann_json)
