#pragma once

#include "core/graph/graph.h"

#include <set>

namespace fxsleuth::minifier {

/// An operator's name as a user writes it: "aten.add.Tensor", "aten::add", "add.Tensor" or "add", in any
/// case.
class OperatorQuery {
public:
    /// Throws Error if the name is empty.
    explicit OperatorQuery(std::string name);

    const std::string& name() const { return m_name; }
    bool matches(std::string_view op) const;
    /// "has no operator conv; the nearest are aten.conv2d.default, …", given those that there are.
    std::string describeAbsence(const std::set<std::string>& operators) const;

private:
    std::string m_name;
    std::string m_normalName;
};

} // namespace fxsleuth::minifier
