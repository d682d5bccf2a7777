#pragma once

#include "core/tensor/tensor.h"

#include <complex>
#include <concepts>
#include <functional>

namespace fxsleuth {

struct Graph;
class Argument;
struct NamedArgument;

/// An input of the graph or a result of an earlier node.
struct ValueRef {
    std::string name;
};

/// The body of a control-flow operator or a region. Its names are its own.
struct Subgraph {
    std::string name;
    std::shared_ptr<const Graph> graph;
};

struct OperatorRef {
    std::string op;
};

struct Device {
    std::string type = "cpu";
    std::optional<int64_t> index;
};

/// An argument of a kind that a newer torch added, kept as JSON so that it can be written back.
struct UnknownArgument {
    std::string json;
};

// Both are numbered as in a .pt2.
enum class MemoryFormat { Contiguous = 1, ChannelsLast, ChannelsLast3d, Preserve };
enum class Layout { SparseCoo = 1, SparseCsr, SparseCsc, SparseBsr, SparseBsc, Mkldnn, Strided };

/// Fields that a newer torch added: each name with its value as JSON.
using UnknownFields = std::vector<std::pair<std::string, std::string>>;

using ArgumentList = std::vector<Argument>;
using ArgumentDict = std::vector<NamedArgument>;

/// What a node passes to its operator. The default is Python's None.
class Argument {
public:
    using Variant = std::variant<std::monostate, bool, int64_t, double, std::complex<double>, std::string,
                                 DType, MemoryFormat, Layout, Device, ValueRef, OperatorRef, Subgraph,
                                 ArgumentList, ArgumentDict, UnknownArgument>;

    Argument();
    template <typename T>
        requires(!std::same_as<T, Argument> && std::constructible_from<Variant, T>)
    Argument(T value) : m_value(std::move(value)) {}
    Argument(const Shape& integers);
    // Out of line: inlined into every user, these dominate the build time.
    Argument(const Argument& other);
    Argument(Argument&& other) noexcept;
    Argument& operator=(const Argument& other);
    Argument& operator=(Argument&& other) noexcept;
    ~Argument();

    const Variant& variant() const { return m_value; }
    bool isNone() const { return m_value.index() == 0; }

    /// Null if the argument is of another kind.
    template <typename T>
    const T* as() const {
        return std::get_if<T>(&m_value);
    }

    // Each throws Error if the argument is of another kind.
    const std::string& toValueName() const;
    bool toBool() const;
    int64_t toInt() const;
    /// Accepts integers and booleans too, as a Scalar does.
    double toDouble() const;
    const std::string& toString() const;
    const ArgumentList& toList() const;
    Shape toInts() const;

    /// Visits each value that this refers to, inside lists too, but not inside subgraphs.
    void forEachValue(const std::function<void(const std::string& name)>& visit) const;
    /// Replaces each such reference by what `replacement` returns for it.
    void replaceValues(const std::function<Argument(const std::string& name)>& replacement);

private:
    Variant m_value;
};

struct NamedArgument {
    /// How the call was written. Files from before torch 2.7 do not say.
    enum class Passing { Unknown, Positional, Keyword };

    std::string name; ///< As in the operator's schema; empty for the operands of a control-flow operator.
    Argument value;
    Passing passing = Passing::Unknown;
    UnknownFields unknownFields;
};

/// A constant as an argument. Throws Error for a tensor.
Argument toArgument(const Datum& datum);
/// The reverse; throws Error unless the argument is None, a boolean, a number or a string.
Datum toDatum(const Argument& argument);

} // namespace fxsleuth
