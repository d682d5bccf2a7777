#include "core/artifact/artifact.h"
#include "core/graph/bodies.h"
#include "minifier/predicates/artifact_predicate.h"
#include "minifier/predicates/operator_query.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// We have no reader for ONNX, but the converter's last stage is the model as it is saved.
const Graph& onnxGraphOf(const Conversion& conversion) {
    for (const std::string& warning : conversion.warnings) {
        if (warning.starts_with("the stage translated ") || warning.starts_with("the stage optimised "))
            throw Error("emits cannot see the ONNX model, since {}; use --script instead", warning);
    }
    if (conversion.stages.empty() || !conversion.stages.back().graph)
        throw Error(
            "emits cannot see the ONNX model, since the converter shows no stage; use --script instead");
    return *conversion.stages.back().graph;
}

/// In the file's order, with repeats.
std::vector<std::string> operatorsOf(const Conversion& conversion) {
    std::vector<std::string> operators;
    const auto add = [&](const Node& node) { operators.push_back(node.op); };
    const fs::path& file = conversion.artifact->path;
    if (file.extension() == ".onnx") {
        forEachNodeWithin(onnxGraphOf(conversion), add);
        return operators;
    }
    if (!artifactFormatOf(mapFile(file)))
        throw Error(
            "emits reads a .tflite, .circle or .pte, and the converter wrote none; use --script instead");
    for (const Program& method : readArtifact(file).methods)
        forEachNodeWithin(method.graph, add);
    return operators;
}

class EmitsPredicate : public ArtifactPredicate {
public:
    EmitsPredicate(std::unique_ptr<Converter> converter, const std::string& name)
        : ArtifactPredicate(std::move(converter)), m_query(name) {}

private:
    std::optional<Failure> examine(const Conversion& conversion) override {
        m_operators = operatorsOf(conversion);
        const auto found =
            std::ranges::find_if(m_operators, [&](const std::string& op) { return m_query.matches(op); });
        if (found == m_operators.end())
            return std::nullopt;
        // It names no operator of the user's: whichever node causes this one, it is the same failure.
        return Failure{.stage = "artifact",
                       .type = "emits",
                       .message = "the artifact contains " + m_query.name(),
                       .nodes = originsOf(*found, conversion)};
    }

    std::string describeAbsence() const override {
        return m_query.describeAbsence({m_operators.begin(), m_operators.end()});
    }

    OperatorQuery m_query;
    std::vector<std::string> m_operators;
};

} // namespace

std::unique_ptr<Predicate> makeEmitsPredicate(std::unique_ptr<Converter> converter, const std::string& name) {
    return std::make_unique<EmitsPredicate>(std::move(converter), name);
}

} // namespace fxsleuth::minifier
