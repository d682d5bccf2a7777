#include "core/pt2/json_reading.h"

#include "core/support/error.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::pt2 {
namespace {

std::string quoteBareFloats(std::string_view json) {
    std::string result;
    bool isInString = false;
    while (!json.empty()) {
        size_t length = isInString && json[0] == '\\' ? 2 : 1;
        std::string_view quote;
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            if (!isInString && json.starts_with(word)) {
                length = word.size();
                quote = "\"";
            }
        }
        isInString = isInString != (json[0] == '"');
        result.append(quote).append(json.substr(0, length)).append(quote);
        json.remove_prefix(std::min(length, json.size()));
    }
    return result;
}

} // namespace

Element parseJson(simdjson::dom::parser& parser, std::string_view json) {
    Element root;
    simdjson::error_code error = parser.parse(json.data(), json.size()).get(root);
    if (error != simdjson::SUCCESS) {
        const std::string quoted = quoteBareFloats(json);
        error = parser.parse(quoted.data(), quoted.size()).get(root);
    }
    if (error == simdjson::DEPTH_ERROR)
        throw Error("its JSON is nested more than {} deep", parser.max_depth());
    if (error != simdjson::SUCCESS)
        throw Error("its JSON is malformed ({})", simdjson::error_message(error));
    return root;
}

Element field(Element object, std::string_view name) {
    if (const auto found = optionalField(object, name))
        return *found;
    throw Error("its JSON lacks the field {}", name);
}

std::optional<Element> optionalField(Element object, std::string_view name) {
    Element found;
    if (fieldsOf(object).at_key(name).get(found) != simdjson::SUCCESS || found.is_null())
        return std::nullopt;
    return found;
}

UnknownFields fieldsOtherThan(Element object, std::initializer_list<std::string_view> known) {
    UnknownFields others;
    for (const auto [name, value] : fieldsOf(object)) {
        if (std::ranges::find(known, name) == known.end())
            others.emplace_back(name, simdjson::minify(value));
    }
    return others;
}

simdjson::dom::key_value_pair unionCase(Element object) {
    const auto fields = fieldsOf(object);
    if (fields.size() != 1)
        throw Error("its JSON has {} fields where one of several belongs", fields.size());
    return *fields.begin();
}

double floatOf(Element element) {
    if (!element.is_string())
        return static_cast<double>(element);
    const std::string_view word(element);
    if (word == "NaN")
        return NAN;
    if (word == "Infinity" || word == "-Infinity")
        return word.starts_with('-') ? -INFINITY : INFINITY;
    throw Error("its JSON has a string where a number belongs");
}

} // namespace fxsleuth::pt2
