#pragma once

#include "core/converter/converter.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

/// Structs to JSON and back, from one list of their fields. A struct takes part through a function
/// `listFields(Record&, T&)`, and an enum through `storedNames(Tag<T>)`, which lists its names in order.
namespace fxsleuth::minifier::stored {

/// Says which value is wrong, as part of a sentence.
class BadValue : public Error {
public:
    using Error::Error;
};

inline void require(bool isValid, std::string_view name) {
    if (!isValid)
        throw BadValue("it has a bad value for {}", name);
}

template <typename T>
struct Tag {};

template <typename T>
Json write(const T& value);
/// `name` is for the message. Throws BadValue.
template <typename T>
void read(const Json& json, T& value, std::string_view name);

/// One object that is being written or read.
class Record {
public:
    static Record writingTo(Json& json) { return {&json, nullptr}; }
    static Record readingFrom(const Json& json) { return {nullptr, &json}; }

    bool isReading() const { return m_source != nullptr; }

    /// Reading leaves the value as it is if the field is missing or null.
    template <typename T>
    void field(const char* name, T& value) {
        if (!isReading())
            (*m_target)[name] = write(value);
        else if (const auto found = m_source->find(name); found != m_source->end() && !found->is_null())
            read(*found, value, name);
    }

private:
    Record(Json* target, const Json* source) : m_target(target), m_source(source) {}

    Json* m_target;
    const Json* m_source;
};

template <typename T, template <typename...> class Template>
inline constexpr bool kIsA = false;
template <typename... Arguments, template <typename...> class Template>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <typename T>
Json write(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        return value;
    } else if constexpr (std::is_same_v<T, fs::path>) {
        return value.string();
    } else if constexpr (std::is_same_v<T, Seconds>) {
        return value.count();
    } else if constexpr (std::is_enum_v<T>) {
        return storedNames(Tag<T>()).at(static_cast<size_t>(value));
    } else if constexpr (kIsA<T, std::optional>) {
        return value ? write(*value) : Json();
    } else if constexpr (kIsA<T, std::vector> || kIsA<T, std::set>) {
        Json list = Json::array();
        for (const auto& element : value)
            list.push_back(write(element));
        return list;
    } else if constexpr (kIsA<T, std::map>) {
        Json members = Json::object();
        for (const auto& [key, member] : value)
            members[key] = write(member);
        return members;
    } else {
        Json members = Json::object();
        Record record = Record::writingTo(members);
        T copy = value; // One list of fields also serves reading, so it takes nothing constant.
        listFields(record, copy);
        return members;
    }
}

template <typename T>
T read(const Json& json, std::string_view name) {
    T value{};
    read(json, value, name);
    return value;
}

template <typename T>
void read(const Json& json, T& value, std::string_view name) {
    if constexpr (std::is_same_v<T, bool>) {
        require(json.is_boolean(), name);
        value = json.get<bool>();
    } else if constexpr (std::is_integral_v<T>) {
        require(json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                          : json.is_number_integer() && std::in_range<T>(json.get<int64_t>()),
                name);
        value = json.get<T>();
    } else if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Seconds>) {
        // All are times and tolerances.
        require(json.is_number() && std::isfinite(json.get<double>()) && json.get<double>() >= 0, name);
        value = T(json.get<double>());
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, fs::path>) {
        require(json.is_string(), name);
        value = json.get_ref<const std::string&>();
    } else if constexpr (std::is_enum_v<T>) {
        const auto names = storedNames(Tag<T>());
        const auto found = std::ranges::find(names, read<std::string>(json, name));
        require(found != names.end(), name);
        value = static_cast<T>(found - names.begin());
    } else if constexpr (kIsA<T, std::optional>) {
        value = read<typename T::value_type>(json, name);
    } else if constexpr (kIsA<T, std::vector> || kIsA<T, std::set>) {
        require(json.is_array(), name);
        value.clear();
        for (const Json& element : json)
            value.insert(value.end(), read<typename T::value_type>(element, name));
    } else if constexpr (kIsA<T, std::map>) {
        require(json.is_object(), name);
        for (const auto& [key, member] : json.get_ref<const Json::object_t&>())
            read(member, value[key], name);
    } else {
        require(json.is_object(), name);
        Record record = Record::readingFrom(json);
        listFields(record, value);
    }
}

inline constexpr int kVersion = 1;

inline Json withVersion(Json json) {
    json["version"] = kVersion;
    return json;
}

/// Checks the version, then calls `decode`. `what` is a noun such as "result". Throws Error.
template <typename Decode>
auto decodeVersioned(const Json& json, std::string_view what, const Decode& decode) try {
    require(json.is_object(), "the whole");
    int version = kVersion;
    Record::readingFrom(json).field("version", version);
    if (version > kVersion)
        throw Error("the saved {} is from a newer fxsleuth; open it with that one", what);
    return decode();
} catch (const BadValue& error) {
    throw Error("the saved {} is damaged, or from a newer fxsleuth: {}; run the hunt again", what,
                error.what());
}

} // namespace fxsleuth::minifier::stored
