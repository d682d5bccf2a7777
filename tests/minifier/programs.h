#pragma once

#include "core/graph/program.h"

#include <random>

namespace fxsleuth::test {

/// Builds float32 programs over a user input `x`, a parameter `p_w` and a buffer `b_state`, all 4 by 4.
class ProgramBuilder {
public:
    ProgramBuilder();

    /// Adds `aten.<op>` on `self`, and returns the name of its result.
    std::string call(const std::string& op, const std::string& self, std::vector<NamedArgument> more = {},
                     const Shape& shape = {4, 4});
    std::string add(const std::string& a, const std::string& b);
    std::string row(const std::string& matrix, int64_t index);
    std::string scaleInPlace(const std::string& value);
    Program returning(const std::vector<std::string>& values) const;

    const Shape& shapeOf(const std::string& value) const { return m_program.graph.typeOf(value).shape; }

private:
    Program m_program;
};

/// A mix of plain operators, views, and writes through those views.
Program randomProgram(std::mt19937& random, size_t nodeCount);

} // namespace fxsleuth::test
