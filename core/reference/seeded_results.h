#pragma once

#include "core/graph/program.h"

namespace fxsleuth {

/// Makes up the results of nodes that cannot run, as their declared types describe them.
class ResultSeeder {
public:
    /// Throws Error if the flat user inputs do not fit the program.
    ResultSeeder(const Program& program, const std::vector<Datum>& userInputs);

    /// Takes from a computed value the sizes that depend on data, which later types may share.
    void learn(const std::string& name, const Datum& value);
    /// The same each time. Integers stay within what later nodes index with them. Throws Error.
    Datum seed(const std::string& name);

private:
    /// Empty unless the text is an expression with a value. It chooses one for each symbol that has none.
    std::optional<double> evaluate(const std::string& text);
    Datum seedNumber(const ValueType& type);

    const Program& m_program;
    std::map<std::string, int64_t> m_symbols;
    /// The program with the value as its only input.
    std::optional<Program> m_downstream;
};

} // namespace fxsleuth
