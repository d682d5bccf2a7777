#pragma once

#include "core/graph/graph.h"

#include <simdjson.h>

/// What the files behind decode.h share. Each function throws Error or simdjson::simdjson_error.
namespace fxsleuth::pt2 {

using Element = simdjson::dom::element;

/// Accepts the bare NaN and Infinity that older torch writes. The result lives in the parser.
Element parseJson(simdjson::dom::parser& parser, std::string_view json);

Element field(Element object, std::string_view name);
/// Empty if it is missing or null.
std::optional<Element> optionalField(Element object, std::string_view name);
UnknownFields fieldsOtherThan(Element object, std::initializer_list<std::string_view> known);

/// The schema's unions are objects with one field.
simdjson::dom::key_value_pair unionCase(Element object);

inline std::string stringOf(Element element) {
    return std::string(std::string_view(element));
}
inline simdjson::dom::array itemsOf(Element element) {
    return element.get_array().value();
}
inline simdjson::dom::object fieldsOf(Element element) {
    return element.get_object().value();
}
double floatOf(Element element);

ValueType decodeTensorType(Element meta);
Argument decodeArgument(Element argument);
/// Its inputs and outputs are all the user's; only the top-level graph has a signature that says otherwise.
Graph decodeGraph(Element graph);

} // namespace fxsleuth::pt2
