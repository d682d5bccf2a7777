#pragma once

#include "core/graph/program.h"

namespace fxsleuth::minifier {

/// Which sizes of a program can be chosen, and which follow. Sizes that are equal within one node form a
/// class, and stay equal. The program must outlive this.
class SizeClasses {
public:
    struct Axis {
        std::string value;
        size_t axis = 0;
    };
    struct Variable {
        int64_t original = 0;
        /// Never 1, which broadcasts and is traced as a special case.
        int64_t least = 2;
        /// Set for a dynamic size.
        std::string symbol;
    };
    /// With neither, the size stays.
    struct Source {
        std::optional<size_t> variable;
        std::optional<Axis> result;
    };

    explicit SizeClasses(const Program& program);

    const std::vector<Variable>& variables() const { return m_variables; }
    Source sourceOf(const Axis& axis) const;
    /// For a number among the arguments of the node at `position`.
    Source sourceOf(size_t position, int64_t size) const;
    /// Which entry of a reshaping node's sizes takes up the elements that the others leave.
    std::optional<size_t> remainderOf(size_t position) const;

    /// Whether the numbers in this argument are sizes.
    bool holdsSizes(size_t position, const NamedArgument& argument) const;
    /// Whether the node's result has a size on that axis that none of its operands has.
    bool isNewSize(size_t position, const Axis& result) const;

private:
    /// An axis by its value's name and number, or a size within a node by "#position" and that size.
    using Key = std::pair<std::string, int64_t>;

    Key rootOf(Key key) const;
    void join(const Key& a, const Key& b);
    bool isFixedAxis(const std::string& value, size_t axis) const;
    void joinWithin(size_t position);
    void joinTargets();
    void addSymbols();
    void claimAsVariable(const Key& key, int64_t size);
    void claimInput(const std::string& value);
    void claimArguments(size_t position);

    const Program& m_program;
    const Graph& m_graph;
    std::map<Key, Key> m_parents;
    std::vector<Key> m_pinned;
    std::map<Key, Source> m_sources;
    std::map<size_t, size_t> m_remainders;
    std::vector<Variable> m_variables;
};

/// Views and reshapes, whose sizes must multiply to what their operand has.
bool isReshaping(const Node& node);
bool isConvolution(const Node& node);

} // namespace fxsleuth::minifier
