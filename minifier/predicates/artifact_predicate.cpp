#include "minifier/predicates/artifact_predicate.h"

#include "core/graph/bodies.h"
#include "minifier/predicates/operator_query.h"

#include <fmt/ranges.h>

namespace fxsleuth::minifier {

std::map<std::string, std::string> ArtifactPredicate::versions(const Limits& limits) {
    return m_converter->versions(limits);
}

std::optional<TorchRelease> ArtifactPredicate::torchRelease(const Limits& limits) {
    return m_converter->torchRelease(limits);
}

Answer ArtifactPredicate::test(const Model& model, const Question& /*question*/, const Limits& limits) {
    const Conversion conversion = m_converter->convert(model, {.captureStages = true}, limits);
    if (conversion.failure)
        return {.failure = conversion.failure, .isWanted = false};
    return {.failure = examine(conversion), .log = fmt::to_string(fmt::join(conversion.warnings, "\n"))};
}

std::string ArtifactPredicate::explainAbsence(const Answer& answer) const {
    if (!answer.failure)
        return fmt::format("{}: the artifact {}", judge(), describeAbsence());
    return fmt::format("there is no artifact to look into; first use the predicate convert: {}",
                       Verdict{.converter = judge(), .failure = answer.failure}.summary());
}

std::vector<std::string> ArtifactPredicate::originsOf(std::string_view op, const Conversion& conversion) {
    std::vector<std::string> origins;
    if (conversion.stages.empty() || !conversion.stages.back().graph)
        return origins;
    forEachNodeWithin(*conversion.stages.back().graph, [&](const Node& node) {
        if (origins.empty() && node.op == op)
            origins = node.origins;
    });
    return origins;
}

} // namespace fxsleuth::minifier
