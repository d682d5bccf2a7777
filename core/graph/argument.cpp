#include "core/graph/argument.h"

#include "core/support/error.h"
#include "core/support/overloaded.h"

namespace fxsleuth {
namespace {

template <typename T>
const T& expect(const Argument& argument, std::string_view what) {
    if (const T* value = argument.as<T>())
        return *value;
    throw Error("expected {} as an argument", what);
}

} // namespace

Argument::Argument() = default;
Argument::Argument(const Shape& integers) : m_value(ArgumentList(integers.begin(), integers.end())) {}
Argument::Argument(const Argument& other) = default;
Argument::Argument(Argument&& other) noexcept = default;
Argument& Argument::operator=(const Argument& other) = default;
Argument& Argument::operator=(Argument&& other) noexcept = default;
Argument::~Argument() = default;

const std::string& Argument::toValueName() const {
    return expect<ValueRef>(*this, "a value of the graph").name;
}

bool Argument::toBool() const {
    return expect<bool>(*this, "a constant boolean");
}

int64_t Argument::toInt() const {
    return expect<int64_t>(*this, "a constant integer");
}

double Argument::toDouble() const {
    if (const auto* integer = as<int64_t>())
        return static_cast<double>(*integer);
    if (const auto* flag = as<bool>())
        return *flag ? 1 : 0;
    return expect<double>(*this, "a constant number");
}

const std::string& Argument::toString() const {
    return expect<std::string>(*this, "a string");
}

const ArgumentList& Argument::toList() const {
    return expect<ArgumentList>(*this, "a list");
}

Shape Argument::toInts() const {
    Shape integers;
    for (const Argument& item : toList())
        integers.push_back(item.toInt());
    return integers;
}

void Argument::forEachValue(const std::function<void(const std::string&)>& visit) const {
    if (const auto* value = as<ValueRef>()) {
        visit(value->name);
    } else if (const auto* list = as<ArgumentList>()) {
        for (const Argument& item : *list)
            item.forEachValue(visit);
    } else if (const auto* dict = as<ArgumentDict>()) {
        for (const NamedArgument& item : *dict)
            item.value.forEachValue(visit);
    }
}

void Argument::replaceValues(const std::function<Argument(const std::string&)>& replacement) {
    if (const auto* value = as<ValueRef>()) {
        *this = replacement(value->name);
    } else if (auto* list = std::get_if<ArgumentList>(&m_value)) {
        for (Argument& item : *list)
            item.replaceValues(replacement);
    } else if (auto* dict = std::get_if<ArgumentDict>(&m_value)) {
        for (NamedArgument& item : *dict)
            item.value.replaceValues(replacement);
    }
}

Argument toArgument(const Datum& datum) {
    return std::visit(
        Overloaded{[](const Tensor&) -> Argument { throw Error("a tensor cannot be a literal"); },
                   [](const auto& value) -> Argument { return value; }},
        datum);
}

Datum toDatum(const Argument& argument) {
    return std::visit(
        []<typename T>(const T& value) -> Datum {
            if constexpr (std::is_constructible_v<Datum, std::in_place_type_t<T>, T>)
                return value;
            else
                throw Error("expected None, a boolean, a number or a string");
        },
        argument.variant());
}

} // namespace fxsleuth
