#include "core/builtin/pipeline/emit.h"

#include "core/builtin/passes/interface.h"
#include "core/builtin/passes/state.h"
#include "core/builtin/require.h"

namespace fxsleuth::builtin {

TfliteFile layOutPrograms(const std::vector<const Program*>& programs, std::vector<Graph> graphs,
                          const FileFormat& format) {
    initialiseState(programs, graphs);
    std::vector<Signature> signatures;
    for (size_t i = 0; i < programs.size(); ++i) {
        require(!graphs[i].nodes.empty(), "the program returns no tensor");
        signatures.push_back({programs.size() == 1 ? "serving_default" : programs[i]->method, &graphs[i],
                              outputNames(*programs[i], graphs[i])});
    }
    return layOutFile(signatures, format);
}

} // namespace fxsleuth::builtin
