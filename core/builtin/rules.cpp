#include "core/builtin/rules.h"

#include "core/support/text.h"

namespace fxsleuth::builtin {
namespace {

template <typename Row>
using Registry = std::unordered_map<std::string, Row>;

std::string fullName(std::string_view space, std::string_view op) {
    return fmt::format("{}.{}{}", space, op, op.find('.') == std::string_view::npos ? ".default" : "");
}

Registry<Decomposition> collectDecompositions() {
    Registry<Decomposition> rows;
    for (const auto& table : {elementwiseDecompositions(), movementDecompositions(),
                              reductionDecompositions(), networkDecompositions(), imageDecompositions()}) {
        for (const Decomposition& row : table) {
            for (const std::string_view op : split(row.operators, ' '))
                rows.emplace(fullName("aten", op), row);
        }
    }
    return rows;
}

Registry<Lowering> collectLowerings() {
    Registry<Lowering> rows;
    for (const auto& table : {elementwiseLowerings(), tensorLowerings(), networkLowerings()}) {
        for (const Lowering& row : table) {
            rows.emplace(fullName("aten", row.op), row);
            if (row.layout == LayoutRole::ChannelsLast)
                rows.emplace(fullName("nhwc", row.op), row);
        }
    }
    return rows;
}

template <typename Row>
const Row* findRow(const Registry<Row>& rows, const std::string& op) {
    const auto found = rows.find(op);
    return found == rows.end() ? nullptr : &found->second;
}

} // namespace

const Decomposition* findDecomposition(const std::string& op) {
    static const Registry<Decomposition> rows = collectDecompositions();
    return findRow(rows, op);
}

const Lowering* findLowering(const std::string& op) {
    static const Registry<Lowering> rows = collectLowerings();
    return findRow(rows, op);
}

} // namespace fxsleuth::builtin
