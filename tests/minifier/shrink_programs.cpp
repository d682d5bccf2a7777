// shrink_programs FOLDER MODEL... shrinks and anonymizes each model for test_shrinking.py, under a judge for
// whom every candidate fails that has all its symbols. It writes the candidates of the model at position M to
// FOLDER/M-N.pt2, and the result to FOLDER/M.pt2.

#include "core/pt2/pt2.h"
#include "minifier/cut/cut.h"
#include "minifier/shrink/lab.h"
#include "minifier/shrink/shrink.h"

namespace fxsleuth::minifier {
namespace {

void shrinkModel(const fs::path& file, const std::string& stem, Reference& reference) {
    const Model model = Model::open(file);
    const Recording recording = reference.record(model, {});
    const Cut whole = Cutter(model.program(), recording).cut(firstNumbers(model.graph().nodes.size()));
    int trials = 0;
    const auto judge = [&](const Model& candidate, std::string_view) {
        writePt2(candidate.program(), fmt::format("{}-{}.pt2", stem, trials++));
        return candidate.program().ranges.size() == whole.program.ranges.size()
                   ? Trial{Outcome::SameFailure, Failure()}
                   : Trial{Outcome::Pass};
    };
    Workpiece workpiece(Model::store(whole.program), {}, judge, {}, reference, {});
    Findings findings;
    Anonymity anonymity;
    shrink(workpiece, findings);
    anonymize(workpiece, findings, anonymity);
    writePt2(workpiece.program(), stem + ".pt2");
}

} // namespace
} // namespace fxsleuth::minifier

int main(int count, char** arguments) {
    try {
        fxsleuth::Reference reference;
        for (int position = 2; position < count; ++position) {
            fmt::print(stderr, "{}\n", arguments[position]);
            fxsleuth::minifier::shrinkModel(arguments[position],
                                            fmt::format("{}/{}", arguments[1], position - 2), reference);
        }
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
