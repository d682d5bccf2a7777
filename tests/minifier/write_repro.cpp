// Exports a whole model as if a hunt had found it to fail, so that PyTorch and the converters can judge the
// script without the cost of a hunt.
//
// usage: write_repro MODEL FOLDER CONVERTER convert|run|mismatch|emits=NAME readable|loaded [KEY=VALUE...]

#include "minifier/export.h"

#include <fmt/format.h>

using namespace fxsleuth;
using namespace fxsleuth::minifier;

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    HuntResult result{.settings = {.converter = {.name = words.at(2)}}, .judge = words.at(2)};
    Culprit culprit{.model = Model::open(words.at(0), {.takesAllMethods = true})};
    for (const Failure::Kind kind : {Failure::Kind::Run, Failure::Kind::Mismatch}) {
        if (words.at(3) == nameOf(kind))
            culprit.failure.kind = kind;
    }
    if (constexpr std::string_view kEmits = "emits="; words.at(3).starts_with(kEmits)) {
        result.settings.predicate = {.kind = PredicateSettings::Kind::Emits,
                                     .operatorName = words.at(3).substr(kEmits.size())};
    }
    if (words.at(4) == "loaded")
        culprit.replay = ReplayResult{.form = ScriptForm::Loaded};
    result.settings.converter.options.assign(words.begin() + 5, words.end());
    result.culprits.push_back(culprit);
    for (const std::string& warning : exportResult(result, words.at(1)))
        fmt::println("{}", warning);
}
