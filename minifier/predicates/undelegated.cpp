#include "core/artifact/artifact.h"
#include "core/artifact/kernels.h"
#include "core/support/text.h"
#include "minifier/predicates/artifact_predicate.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kDelegatingConverter = "executorch-xnnpack";

class UndelegatedPredicate : public ArtifactPredicate {
public:
    using ArtifactPredicate::ArtifactPredicate;

private:
    std::optional<Failure> examine(const Conversion& conversion) override {
        const fs::path& file = conversion.artifact->path;
        if (artifactFormatOf(mapFile(file)) != ArtifactFormat::Pte)
            throw Error("undelegated reads a .pte, and the converter wrote none; use --script instead");
        std::string first;
        std::map<std::string, size_t> calls;
        for (const Program& method : readArtifact(file).methods) {
            for (const Node& node : method.graph.nodes) {
                if (!isKernel(node))
                    continue;
                if (calls.empty())
                    first = node.op;
                ++calls[node.op];
            }
        }
        if (calls.empty())
            return std::nullopt;
        Failure failure{.stage = "artifact",
                        .type = "undelegated",
                        .message = printable(first) + " misses the delegate",
                        .nodes = originsOf(first, conversion),
                        .op = first};
        for (const auto& [op, count] : calls)
            failure.log +=
                fmt::format("{}: {} outside the delegate\n", printable(op), countOf(count, "call"));
        return failure;
    }

    std::string describeAbsence() const override {
        return "has no operator outside the delegate, so there is nothing to minify";
    }
};

} // namespace

std::unique_ptr<Predicate> makeUndelegatedPredicate(std::unique_ptr<Converter> converter) {
    const std::string& name = converter->settings().name;
    if (name != kDelegatingConverter && !name.ends_with(".py")) {
        throw Error("{} puts no delegate into its artifact, so undelegated does not apply; use -c {}, or a "
                    "pipeline file that returns a .pte",
                    name, kDelegatingConverter);
    }
    return std::make_unique<UndelegatedPredicate>(std::move(converter));
}

} // namespace fxsleuth::minifier
