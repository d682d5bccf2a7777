#pragma once

#include "core/graph/graph.h"

#include <QRegularExpression>

namespace fxsleuth::viewers {

/// One condition of a search, such as `conv`, `-op:view`, `name=add_1`, `shape:1,*,56,56` or `/^add/`.
/// Case never matters.
class Term {
public:
    enum class Field { Any, Name, Operator, Module, Source, Shape, DType };

    /// Takes the term at the start of `text` off it. Throws Error, which says how to mend the term.
    static Term take(std::string_view& text);

    Field field() const { return m_field; }
    bool isNegated() const { return m_isNegated; }
    /// As `op:` is, while the user is still typing.
    bool isEmpty() const { return m_text.empty(); }

    /// Throws Error if a regular expression takes too long over it.
    bool matches(std::string_view text) const;
    bool matches(const ValueType& type) const;

private:
    void compilePattern();
    void readShape();
    void readDTypes();

    Field m_field = Field::Any;
    bool m_isNegated = false;
    bool m_isExact = false;
    std::string m_text;
    std::optional<QRegularExpression> m_pattern;
    std::vector<std::string> m_sizes;
    std::vector<DType> m_dtypes;
};

/// All of its terms must hold.
using Query = std::vector<Term>;

/// Throws Error.
Query parseQuery(std::string_view text);

} // namespace fxsleuth::viewers
