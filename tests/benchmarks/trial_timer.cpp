#include "core/converter/check.h"
#include "core/converter/registry.h"
#include "core/pt2/pt2.h"
#include "minifier/cut/cut.h"

#include <iostream>
#include <numeric>

// usage: trial_timer MODEL CONVERTER CANDIDATE.pt2
// For each line "FIRST COUNT" on standard input, runs the conversion trial of those nodes as a hunt does,
// from cutting to verdict. Then it saves the candidate and prints the seconds.
int main(int argc, char** argv) {
    using namespace fxsleuth;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const Model model = Model::open(arguments.at(0));
    const auto converter = makeConverter({.name = arguments.at(1)});
    Reference reference;
    const Recording recording = reference.record(model, {});
    const minifier::Cutter cutter(model.program(), recording);
    for (size_t first = 0, count = 0; std::cin >> first >> count;) {
        minifier::NodeSet nodes(count);
        std::iota(nodes.begin(), nodes.end(), first);
        const auto start = std::chrono::steady_clock::now();
        const Model candidate = Model::store(cutter.cut(nodes).program);
        const Verdict verdict = check(candidate, *converter, reference, {.upTo = Failure::Kind::Convert}, {});
        const Seconds seconds = std::chrono::steady_clock::now() - start;
        if (verdict.failure)
            throw Error("{}", verdict.summary());
        writePt2(candidate.program(), arguments.at(2));
        std::cout << seconds.count() << '\n' << std::flush;
    }
}
