fxsleuth_library(minifier
    SOURCES
        arguments.cpp hunt.cpp node_set.cpp result_json.cpp settings.cpp signature.cpp stored.cpp trial.cpp
        selection/node_list.cpp selection/tester.cpp
        hunt/chase.cpp hunt/control.cpp hunt/other_failures.cpp hunt/places.cpp hunt/polish.cpp hunt/pursuit.cpp
        hunt/remainder.cpp hunt/subject.cpp
        search/companions.cpp search/forecast.cpp search/search.cpp search/space.cpp search/twins.cpp
        search/passes/bisect.cpp search/passes/blame.cpp search/passes/delete.cpp search/passes/methods.cpp
        search/passes/neighbours.cpp search/passes/repetition.cpp search/passes/trim.cpp search/passes/windows.cpp
        trials/allowance.cpp trials/candidate.cpp trials/capacity.cpp trials/digest.cpp trials/journal.cpp
        trials/lanes.cpp trials/runner.cpp trials/verdict_cache.cpp

        cut/cut.cpp cut/rebind_symbols.cpp cut/size_algebra.cpp cut/size_nodes.cpp cut/symbol_binding.cpp
        cut/symbolic_sizes.cpp cut/tensor_bindings.cpp cut/type_symbols.cpp cut/value_roles.cpp

        predicates/converter.cpp predicates/predicate.cpp predicates/script.cpp
        predicates/artifact_predicate.cpp predicates/emits.cpp predicates/match.cpp predicates/op.cpp
        predicates/operator_query.cpp predicates/undelegated.cpp

        numerics/diagnosis.cpp numerics/diagnosis_codec.cpp numerics/diagnosis_text.cpp numerics/tap_plans.cpp

        shrink/anonymize.cpp shrink/argument_variants.cpp
        shrink/bypass.cpp shrink/findings.cpp shrink/lab.cpp shrink/program_edits.cpp
        shrink/reduce_sizes.cpp shrink/resize.cpp shrink/retype.cpp shrink/scrub.cpp shrink/shrink.cpp
        shrink/simplify_values.cpp shrink/size_classes.cpp shrink/strip_names.cpp shrink/synthetic.cpp
        shrink/tensor_edits.cpp shrink/variants.cpp

        export.cpp repro/bundle.cpp repro/culprit_folder.cpp repro/markdown.cpp repro/picture.cpp repro/report.cpp
        repro/command_judge.cpp repro/comparison_source.cpp repro/converter_calls.cpp repro/forward_source.cpp
        repro/module_source.cpp repro/python_text.cpp repro/script.cpp repro/script_draft.cpp
        repro/script_files.cpp repro/shown_text.cpp repro/tensor_source.cpp
        repro/converters/calls.cpp repro/converters/executorch.cpp repro/converters/litert_torch.cpp
        repro/converters/onnx.cpp repro/converters/pipeline.cpp repro/converters/tico.cpp
        repro/replay_process.cpp repro/replay_verdict.cpp repro/replayer.cpp
    PUBLIC fxsleuth::archive fxsleuth::converter
    PRIVATE ${XXHASH_LIBRARY} fxsleuth::artifact Pcre2 fxsleuth::pt2 nlohmann_json::nlohmann_json)
