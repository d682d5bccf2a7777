#include "core/builtin/passes/markers.h"

#include "core/builtin/require.h"
#include "core/graph/operator_families.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::builtin {
namespace {

template <typename T>
const T* argumentOf(const Node& node, std::string_view name) {
    const Argument* argument = node.findArgument(name);
    return argument != nullptr ? argument->as<T>() : nullptr;
}

Argument toScalar(const nlohmann::json& value) {
    if (value.is_boolean())
        return value.get<bool>();
    if (value.is_number_integer())
        return value.get<int64_t>();
    if (value.is_number_float())
        return value.get<double>();
    require(value.is_string(), "an attribute is no number, boolean or string, nor a list of them");
    return value.get<std::string>();
}

} // namespace

std::optional<Marker> readMarker(const Node& node) {
    if (!isCompositeMarker(node.op) || node.results.size() != 1 || argumentOf<ValueRef>(node, "x") == nullptr)
        return std::nullopt;
    const auto* name = argumentOf<std::string>(node, "name");
    const auto* id = argumentOf<std::string>(node, "id");
    const auto* position = argumentOf<int64_t>(node, "pos");
    const auto* isInput = argumentOf<bool>(node, "is_input");
    if (name == nullptr || id == nullptr || position == nullptr || isInput == nullptr)
        return std::nullopt;
    return Marker{*name, *id, *position, *isInput};
}

ArgumentDict readAttributes(const Node& marker) {
    const Argument* given = marker.findArgument("attr");
    if (given == nullptr || given->isNone() ||
        (given->as<ArgumentList>() != nullptr && given->toList().empty()))
        return {};
    const auto* text = given->as<std::string>();
    const auto stored = nlohmann::json::parse(text != nullptr ? *text : "", nullptr, false);
    require(stored.is_object() && stored.contains("fxsleuth_composite_attr") &&
                stored.at("fxsleuth_composite_attr") == 1 && stored.contains("attr") &&
                stored.at("attr").is_object(),
            "its attributes cannot be read; write the file again with this version's fxsleuth.save");
    ArgumentDict attributes;
    for (const auto& [key, value] : stored.at("attr").items()) {
        ArgumentList items;
        for (size_t i = 0; value.is_array() && i < value.size(); ++i)
            items.push_back(toScalar(value[i]));
        attributes.push_back({key, value.is_array() ? Argument(std::move(items)) : toScalar(value)});
    }
    return attributes;
}

} // namespace fxsleuth::builtin
