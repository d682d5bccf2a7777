#pragma once

#include "minifier/shrink/shrink.h"

namespace fxsleuth::test {

using Fault = std::function<std::optional<Failure>(const Program&)>;

/// Fails to convert where the condition holds.
Fault failsIf(std::function<bool(const Program&)> condition);

/// A workpiece whose judge is a function of the program, as read back from its file.
class Workbench {
public:
    Workbench(const Program& program, const Fault& fault);

    const Graph& graph() const { return workpiece.program().graph; }
    const Tensor& data(const std::string& input) const;
    std::vector<std::string> sentences() const { return describe(findings); }

    int trials = 0;
    /// The judge throws Cancelled in place of a further trial.
    int budget = 1000;
    minifier::Findings findings;
    minifier::Workpiece workpiece;
};

/// Seeded, between -2 and 2.
Tensor noise(const Shape& shape, unsigned seed = 1);

/// Builds programs node by node, with the types that LibTorch gives them.
class Sketch {
public:
    Argument input(const std::string& name, const Tensor& data);
    Argument weight(const std::string& name, const Tensor& data);
    Argument call(const std::string& name, const std::string& op, std::vector<NamedArgument> arguments);
    Program returning(const ArgumentList& values) const;

private:
    Program m_program{.exampleInputs = std::vector<Datum>()};
};

} // namespace fxsleuth::test
