#include "core/artifact/flatbuffer.h"

#include "core/support/error.h"

#include <flatbuffers/reflection.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace fxsleuth::artifact {
namespace {

using flatbuffers::ReadScalar;
using flatbuffers::uoffset_t;
using reflection::BaseType;

constexpr size_t kBytesForAnyFile = size_t{256} << 20;
constexpr size_t kBytesPerFileByte = 64;
constexpr size_t kBytesPerItem = 128;

const uint8_t* follow(const uint8_t* offset) {
    return offset != nullptr ? offset + ReadScalar<uoffset_t>(offset) : nullptr;
}

size_t lengthOf(const uint8_t* vector) {
    return vector != nullptr ? ReadScalar<uoffset_t>(vector) : 0;
}

/// The verifier aligns a vector's length only, which leaves elements of eight bytes in doubt.
struct Element {
    Element(const uint8_t* vector, BaseType type, size_t index) {
        const size_t size = flatbuffers::GetTypeSize(type);
        std::copy_n(vector + sizeof(uoffset_t) + index * size, size, bytes.begin());
    }

    alignas(uint64_t) std::array<uint8_t, sizeof(uint64_t)> bytes{};
};

const reflection::EnumVal* findEnumerator(const Flatbuffer& file, const reflection::Field& field,
                                          int64_t number) {
    const int index = field.type()->index();
    return index >= 0 ? file.schema->enums()->Get(index)->values()->LookupByKey(number) : nullptr;
}

/// The double that prints as the float does: 0.1, not 0.10000000149.
double widen(float number) {
    const std::string text = fmt::format("{}", number);
    double wide = number;
    std::from_chars(text.data(), text.data() + text.size(), wide);
    return wide;
}

/// `data` is null for the field's default.
Argument scalar(const Flatbuffer& file, const reflection::Field& field, BaseType type, const uint8_t* data) {
    if (flatbuffers::IsFloat(type)) {
        const double number = data != nullptr ? flatbuffers::GetAnyValueF(type, data) : field.default_real();
        return type == reflection::Float ? widen(static_cast<float>(number)) : number;
    }
    const int64_t number = data != nullptr ? flatbuffers::GetAnyValueI(type, data) : field.default_integer();
    if (type == reflection::Bool)
        return number != 0;
    if (const auto* named = findEnumerator(file, field, number))
        return named->name()->str();
    return number;
}

} // namespace

Budget::Budget(size_t fileSize) : m_bytesLeft(kBytesForAnyFile + fileSize * kBytesPerFileByte) {}

void Budget::spendBytes(size_t count) {
    if (count > m_bytesLeft)
        throw Error("its parts repeat each other too often to be shown");
    m_bytesLeft -= count;
}

void Budget::spendItems(size_t count) {
    spendBytes(count * kBytesPerItem);
}

bool FieldValue::isMarked(const char* attribute) const {
    return field->attributes() != nullptr && field->attributes()->LookupByKey(attribute) != nullptr;
}

Record::Record(const Flatbuffer& file, const reflection::Object* type, const uint8_t* table)
    : m_file(&file), m_type(type), m_table(table) {
    file.budget->spendItems(1);
}

Record Record::rootOf(const Flatbuffer& file) {
    return {file, file.rootType, follow(reinterpret_cast<const uint8_t*>(file.bytes.data()))};
}

const reflection::Field& Record::field(const char* name) const {
    const reflection::Field* found = m_type != nullptr ? m_type->fields()->LookupByKey(name) : nullptr;
    if (found == nullptr)
        throw Error("a table of an unknown kind stands where one with the field {} belongs", name);
    return *found;
}

const uint8_t* Record::address(const reflection::Field& field) const {
    if (m_table == nullptr)
        return nullptr;
    return reinterpret_cast<const flatbuffers::Table*>(m_table)->GetAddressOf(field.offset());
}

const uint8_t* Record::target(const reflection::Field& field) const {
    return follow(address(field));
}

int64_t Record::integer(const char* name) const {
    const reflection::Field& found = field(name);
    const uint8_t* data = address(found);
    return data != nullptr ? flatbuffers::GetAnyValueI(found.type()->base_type(), data)
                           : found.default_integer();
}

std::vector<int64_t> Record::integers(const char* name) const {
    const reflection::Field& found = field(name);
    const BaseType type = found.type()->element();
    const uint8_t* vector = target(found);
    m_file->budget->spendItems(lengthOf(vector));
    std::vector<int64_t> numbers(lengthOf(vector));
    for (size_t i = 0; i < numbers.size(); ++i)
        numbers[i] = flatbuffers::GetAnyValueI(type, Element(vector, type, i).bytes.data());
    return numbers;
}

std::string Record::text(const char* name) const {
    const Buffer characters = bytes(name);
    m_file->budget->spendBytes(characters.size());
    return std::string(characters.text());
}

Buffer Record::bytes(const char* name) const {
    const uint8_t* vector = target(field(name));
    if (vector == nullptr)
        return {};
    const size_t start = reinterpret_cast<const std::byte*>(vector) - m_file->bytes.data();
    return m_file->bytes.slice(start + sizeof(uoffset_t), lengthOf(vector));
}

Argument Record::value(const char* name) const {
    return valueOf(field(name));
}

Argument Record::valueOf(const reflection::Field& field) const {
    const BaseType type = field.type()->base_type();
    if (type == reflection::String)
        return text(field.name()->c_str());
    if (type != reflection::Vector)
        return scalar(*m_file, field, type, address(field));
    const BaseType element = field.type()->element();
    const uint8_t* vector = target(field);
    m_file->budget->spendItems(lengthOf(vector));
    ArgumentList items(lengthOf(vector));
    for (size_t i = 0; i < items.size(); ++i)
        items[i] = scalar(*m_file, field, element, Element(vector, element, i).bytes.data());
    return items;
}

std::string Record::enumerator(const char* name, int64_t number) const {
    const reflection::EnumVal* found = findEnumerator(*m_file, field(name), number);
    return found != nullptr ? found->name()->str() : "";
}

std::string Record::kindOf(const char* name) const {
    const int64_t member = integer(fmt::format("{}_type", name).c_str());
    return member != 0 ? enumerator(name, member) : "";
}

Record Record::child(const char* name) const {
    const reflection::Field& found = field(name);
    const reflection::Type* type = found.type();
    if (type->base_type() == reflection::Union) {
        const int64_t number = integer(fmt::format("{}_type", name).c_str());
        const reflection::EnumVal* member = findEnumerator(*m_file, found, number);
        // The verifier has passed over such a table.
        if (number == 0 || member == nullptr)
            return none();
        type = member->union_type();
    }
    return {*m_file, m_file->schema->objects()->Get(type->index()), target(found)};
}

Records Record::children(const char* name) const {
    const reflection::Field& found = field(name);
    return {*m_file, found, target(found)};
}

std::vector<FieldValue> Record::values() const {
    std::vector<FieldValue> found;
    if (m_type == nullptr)
        return found;
    m_file->budget->spendItems(m_type->fields()->size());
    for (const reflection::Field* field : *m_type->fields()) {
        const BaseType type = field->type()->base_type();
        const bool isScalar = flatbuffers::IsScalar(type) && type != reflection::UType;
        const bool isSequence =
            type == reflection::String ||
            (type == reflection::Vector && flatbuffers::IsScalar(field->type()->element()));
        FieldValue entry{.argument = {field->name()->str()}, .field = field};
        if (field->deprecated() || (!isScalar && (!isSequence || address(*field) == nullptr)))
            continue;
        if (entry.isMarked("rare") && integer(field->name()->c_str()) == field->default_integer())
            continue;
        entry.argument.value = entry.isMarked("flexbuffer")
                                   ? decodeFlexbuffer(bytes(field->name()->c_str()), *m_file->budget)
                                   : valueOf(*field);
        found.push_back(std::move(entry));
    }
    std::ranges::sort(found, {}, [](const FieldValue& entry) { return entry.field->id(); });
    return found;
}

uint64_t Record::undeclaredInteger(int id, size_t size) const {
    if (m_table == nullptr)
        return 0;
    const size_t offset = reinterpret_cast<const flatbuffers::Table*>(m_table)->GetOptionalFieldOffset(
        flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(id)));
    const size_t start = reinterpret_cast<const std::byte*>(m_table) - m_file->bytes.data();
    return offset != 0 ? readInteger(m_file->bytes, start + offset, size) : 0;
}

Records::Records(const Flatbuffer& file, const reflection::Field& field, const uint8_t* vector)
    : m_file(&file), m_field(&field), m_vector(vector), m_size(lengthOf(vector)) {}

Record Records::at(int64_t index) const {
    if (index < 0 || std::cmp_greater_equal(index, m_size))
        throw Error("it refers to entry {} of \"{}\", which has {}", index, m_field->name()->string_view(),
                    m_size);
    return {*m_file, m_file->schema->objects()->Get(m_field->type()->index()),
            follow(m_vector + (index + 1) * sizeof(uoffset_t))};
}

std::vector<Record> Records::all() const {
    std::vector<Record> records;
    for (int64_t i = 0; std::cmp_less(i, m_size); ++i)
        records.push_back(at(i));
    return records;
}

uint64_t readInteger(const Buffer& bytes, size_t offset, size_t size) {
    const Buffer digits = bytes.slice(offset, size);
    uint64_t number = 0;
    for (size_t i = 0; i < size; ++i)
        number |= std::to_integer<uint64_t>(digits.bytes()[i]) << (8 * i);
    return number;
}

std::string_view identifierOf(const Buffer& bytes) {
    return bytes.size() >= 8 ? bytes.text().substr(4, 4) : "";
}

} // namespace fxsleuth::artifact
