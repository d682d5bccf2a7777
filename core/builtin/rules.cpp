#include "core/builtin/rules.h"

#include "core/support/text.h"

#include <ranges>
#include <stdexcept>

namespace fxsleuth::builtin {
namespace {

std::string fullName(std::string_view op) {
    const bool hasSpace = op.find("::") != std::string_view::npos;
    return fmt::format("{}{}{}", hasSpace ? "" : "aten.", replaceAll(std::string(op), "::", "."),
                       op.find('.') == std::string_view::npos ? ".default" : "");
}

template <typename Row>
class Table {
public:
    void add(const std::string& name, const Row& row) {
        if (!m_rows.emplace(name, row).second)
            throw std::logic_error(name + " has two rows");
    }

    const Row* find(const std::string& name) const {
        const auto found = m_rows.find(name);
        return found == m_rows.end() ? nullptr : &found->second;
    }

private:
    std::unordered_map<std::string, Row> m_rows;
};

struct Registry {
    Table<Decomposition> decompositions;
    Table<Lowering> lowerings;
    Table<Kernel> kernels;
    std::map<std::string, std::set<std::string>> operators;

    Registry() {
        add("math", mathRules());
        add("tensor", tensorRules());
        add("network", networkRules());
        add("linalg", linalgRules());
        add("quantised", quantisedRules());
    }

    void add(const std::string& folder, const RuleSet& rules) {
        for (const Decomposition& row : std::views::join(rules.decompositions)) {
            for (const std::string_view op : split(row.operators, ' ')) {
                decompositions.add(fullName(op), row);
                operators[folder].insert(fullName(op));
            }
        }
        for (const Lowering& row : std::views::join(rules.lowerings)) {
            const std::string name = fullName(row.op);
            lowerings.add(name, row);
            operators[folder].insert(name);
            if (row.layout == LayoutRole::ChannelsLast)
                lowerings.add("nhwc" + name.substr(name.find('.')), row);
        }
        for (const Kernel& row : rules.kernels) {
            for (const std::string_view name : split(row.names, ' '))
                kernels.add(std::string(name), row);
        }
    }
};

const Registry& registry() {
    static const Registry instance;
    return instance;
}

} // namespace

const Decomposition* findDecomposition(const std::string& op) {
    return registry().decompositions.find(op);
}

const Lowering* findLowering(const std::string& op) {
    return registry().lowerings.find(op);
}

const Kernel* findKernel(std::string_view name) {
    return registry().kernels.find(std::string(name));
}

std::map<std::string, std::set<std::string>> listOperators() {
    return registry().operators;
}

} // namespace fxsleuth::builtin
