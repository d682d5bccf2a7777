#include "core/torch/python_functions.h"

#include "core/graph/argument.h"
#include "core/support/error.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fxsleuth::libtorch {
namespace {

/// The arguments of a call, as the function wants them.
class Numbers {
public:
    explicit Numbers(const std::vector<Datum>& values) : m_values(values) {}

    const Datum& operator[](size_t i) const {
        if (i >= m_values.size())
            throw Error("it has too few arguments");
        return m_values[i];
    }
    size_t size() const { return m_values.size(); }
    double real(size_t i) const { return toArgument((*this)[i]).toDouble(); }
    int64_t integer(size_t i) const {
        const auto* flag = std::get_if<bool>(&(*this)[i]);
        return flag != nullptr ? static_cast<int64_t>(*flag) : toArgument((*this)[i]).toInt();
    }
    template <typename T>
    bool anyIs() const {
        return std::ranges::any_of(m_values,
                                   [](const Datum& value) { return std::holds_alternative<T>(value); });
    }

private:
    const std::vector<Datum>& m_values;
};

using Function = Datum (*)(const Numbers&);

// Python's integers do not overflow; 128 bits hold any one step on ours.
using Wide = __int128;

int64_t narrowed(auto value) {
    if (!(value >= static_cast<decltype(value)>(INT64_MIN) &&
          value < -static_cast<decltype(value)>(INT64_MIN)))
        throw Error("its result does not fit in 64 bits");
    return static_cast<int64_t>(value);
}

template <typename Operation>
Datum arithmetic(const Numbers& x) {
    if (x.anyIs<double>())
        return Operation()(x.real(0), x.real(1));
    return narrowed(Operation()(Wide{x.integer(0)}, Wide{x.integer(1)}));
}

template <typename Operation>
Datum comparison(const Numbers& x) {
    return x.anyIs<double>() ? Operation()(x.real(0), x.real(1)) : Operation()(x.integer(0), x.integer(1));
}

template <typename Operation>
Datum bitwise(const Numbers& x) {
    const int64_t bits = Operation()(x.integer(0), x.integer(1));
    return x.anyIs<int64_t>() ? Datum(bits) : Datum(bits != 0);
}

struct Divide {
    template <typename T>
    T operator()(T a, T b) const {
        if (b == 0)
            throw Error("it divides by zero");
        return a / b;
    }
};

struct FloorDivide {
    double operator()(double a, double b) const { return std::floor(Divide()(a, b)); }
    Wide operator()(Wide a, Wide b) const {
        const Wide quotient = Divide()(a, b);
        return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
    }
};

constexpr auto kModulo = [](auto a, auto b) { return a - FloorDivide()(a, b) * b; };
constexpr auto kLarger = [](auto a, auto b) { return a < b ? b : a; };
constexpr auto kSmaller = [](auto a, auto b) { return b < a ? b : a; };

Datum power(const Numbers& x) {
    if (x.anyIs<double>() || x.integer(1) < 0)
        return std::pow(x.real(0), x.real(1));
    // A long double holds every 64-bit integer exactly.
    return narrowed(std::round(std::pow(static_cast<long double>(x.integer(0)), x.integer(1))));
}

Datum negate(const Numbers& x) {
    return x.anyIs<double>() ? Datum(-x.real(0)) : Datum(narrowed(-Wide{x.integer(0)}));
}

Datum sum(const Numbers& x) {
    Datum total = int64_t{0};
    for (size_t i = 0; i < x.size(); ++i)
        total = arithmetic<std::plus<>>(Numbers({total, x[i]}));
    return total;
}

template <double (*Round)(double)>
Datum toInteger(const Numbers& x) {
    return x.anyIs<double>() ? narrowed(Round(x.real(0))) : x.integer(0);
}

int shiftOf(const Numbers& x) {
    if (x.integer(1) < 0)
        throw Error("it shifts by a negative count");
    return static_cast<int>(std::min<int64_t>(x.integer(1), 63));
}

const std::map<std::string_view, Function> kFunctions{
    {"_operator.add", arithmetic<std::plus<>>},
    {"_operator.sub", arithmetic<std::minus<>>},
    {"_operator.mul", arithmetic<std::multiplies<>>},
    {"_operator.floordiv", arithmetic<FloorDivide>},
    {"_operator.mod", arithmetic<decltype(kModulo)>},
    {"_operator.truediv", [](const Numbers& x) -> Datum { return Divide()(x.real(0), x.real(1)); }},
    {"_operator.pow", power},
    {"_operator.neg", negate},
    {"_operator.pos", [](const Numbers& x) { return x[0]; }},
    {"_operator.abs", [](const Numbers& x) { return x.real(0) < 0 ? negate(x) : x[0]; }},
    {"_operator.eq", comparison<std::equal_to<>>},
    {"_operator.ne", comparison<std::not_equal_to<>>},
    {"_operator.lt", comparison<std::less<>>},
    {"_operator.le", comparison<std::less_equal<>>},
    {"_operator.gt", comparison<std::greater<>>},
    {"_operator.ge", comparison<std::greater_equal<>>},
    {"_operator.and_", bitwise<std::bit_and<>>},
    {"_operator.or_", bitwise<std::bit_or<>>},
    {"_operator.xor", bitwise<std::bit_xor<>>},
    {"_operator.lshift",
     [](const Numbers& x) -> Datum { return narrowed(Wide{x.integer(0)} << shiftOf(x)); }},
    {"_operator.rshift", [](const Numbers& x) -> Datum { return x.integer(0) >> shiftOf(x); }},
    {"math.trunc", toInteger<std::trunc>},
    {"math.floor", toInteger<std::floor>},
    {"math.ceil", toInteger<std::ceil>},
    {"torch.sym_int", toInteger<std::trunc>},
    {"torch.sym_float", [](const Numbers& x) -> Datum { return x.real(0); }},
    {"torch.sym_not", [](const Numbers& x) -> Datum { return x.real(0) == 0; }},
    {"torch.sym_ite", [](const Numbers& x) { return x.real(0) != 0 ? x[1] : x[2]; }},
    {"torch.sym_max", arithmetic<decltype(kLarger)>},
    {"torch.sym_min", arithmetic<decltype(kSmaller)>},
    {"torch.sym_sum", sum},
    {"torch._sym_sqrt", [](const Numbers& x) -> Datum { return std::sqrt(x.real(0)); }},
};

} // namespace

bool isPythonFunction(std::string_view op) {
    return kFunctions.contains(op);
}

Datum callPythonFunction(std::string_view op, const std::vector<Datum>& arguments) {
    return kFunctions.at(op)(Numbers(arguments));
}

} // namespace fxsleuth::libtorch
