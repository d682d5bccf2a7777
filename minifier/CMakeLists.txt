fxsleuth_library(minifier
    SOURCES
        hunt.cpp result_json.cpp search.cpp settings.cpp signature.cpp trial.cpp
        passes/bisect.cpp passes/blame.cpp passes/delete.cpp passes/neighbours.cpp

        companions.cpp cut.cpp size_algebra.cpp size_nodes.cpp symbol_binding.cpp symbolic_sizes.cpp

        predicates/converter.cpp predicates/predicate.cpp predicates/script.cpp
        predicates/artifact_predicate.cpp predicates/emits.cpp predicates/match.cpp predicates/op.cpp
        predicates/operator_query.cpp predicates/undelegated.cpp

        numerics/diagnosis.cpp numerics/diagnosis_text.cpp numerics/tap_plans.cpp

        shrink/anonymize.cpp shrink/argument_variants.cpp
        shrink/bypass.cpp shrink/findings.cpp shrink/lab.cpp shrink/program_edits.cpp
        shrink/reduce_sizes.cpp shrink/resize.cpp shrink/retype.cpp shrink/scrub.cpp shrink/shrink.cpp
        shrink/simplify_values.cpp shrink/size_classes.cpp shrink/strip_names.cpp shrink/synthetic.cpp
        shrink/tensor_edits.cpp shrink/variants.cpp

        export.cpp repro/module_source.cpp repro/replayer.cpp repro/report.cpp repro/script.cpp
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::artifact Pcre2 fxsleuth::pt2 nlohmann_json::nlohmann_json)
