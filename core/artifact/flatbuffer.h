#pragma once

#include "core/graph/argument.h"

namespace reflection {
struct Field;
struct Object;
struct Schema;
} // namespace reflection

namespace fxsleuth::artifact {

/// Bounds what is read from one file. Its parts can refer to each other many times over, so that a small file
/// could otherwise fill the memory.
class Budget {
public:
    explicit Budget(size_t fileSize);

    /// Both throw Error once the budget is used up.
    void spendBytes(size_t count);
    void spendItems(size_t count);

private:
    size_t m_bytesLeft;
};

/// A verified flatbuffer. It must outlive its records.
struct Flatbuffer {
    Buffer bytes;
    const reflection::Schema* schema = nullptr;
    const reflection::Object* rootType = nullptr;
    Budget* budget = nullptr;
};

enum class SchemaName { Tflite, Pte, Ptd, Xnnpack };

/// Runs the FlatBuffers verifier, whatever the identifier. Throws Error.
Flatbuffer verify(const Buffer& bytes, SchemaName name, Budget& budget);

class Records;

/// A field with its value: a number, an enumerator's name, text, or a list of those.
struct FieldValue {
    NamedArgument argument;
    const reflection::Field* field = nullptr;

    /// Whether the schema gives the field this attribute.
    bool isMarked(const char* attribute) const;
};

/// A table, read by the names in the schema. One that the file leaves out is false, and has default values.
class Record {
public:
    static Record rootOf(const Flatbuffer& file);

    explicit operator bool() const { return m_table != nullptr; }

    /// A record without a table or fields.
    Record none() const { return {*m_file, nullptr, nullptr}; }

    int64_t integer(const char* name) const;
    std::vector<int64_t> integers(const char* name) const;
    std::string text(const char* name) const;
    Buffer bytes(const char* name) const;
    /// As in FieldValue.
    Argument value(const char* name) const;
    /// The name that the field's enum has for `number`; empty if it has none.
    std::string enumerator(const char* name, int64_t number) const;

    /// A table, or a union's. A member that the schema does not know has no fields.
    Record child(const char* name) const;
    /// The name of the member that a union holds; empty if the schema does not know it.
    std::string kindOf(const char* name) const;
    Records children(const char* name) const;

    /// In the schema's order, without tables, absent lists, and rare fields that have their default.
    std::vector<FieldValue> values() const;

    /// A number of `size` bytes in a field that the schema leaves out, and that is therefore not verified.
    uint64_t undeclaredInteger(int id, size_t size) const;

private:
    friend class Records;

    Record(const Flatbuffer& file, const reflection::Object* type, const uint8_t* table);

    const reflection::Field& field(const char* name) const;
    const uint8_t* address(const reflection::Field& field) const;
    const uint8_t* target(const reflection::Field& field) const;
    Argument valueOf(const reflection::Field& field) const;

    const Flatbuffer* m_file;
    const reflection::Object* m_type;
    const uint8_t* m_table;
};

/// A list of tables.
class Records {
public:
    size_t size() const { return m_size; }
    /// Throws Error, naming the list, for an index outside it.
    Record at(int64_t index) const;
    std::vector<Record> all() const;

private:
    friend class Record;

    Records(const Flatbuffer& file, const reflection::Field& field, const uint8_t* vector);

    const Flatbuffer* m_file;
    const reflection::Field* m_field;
    const uint8_t* m_vector;
    size_t m_size;
};

/// A little-endian number in a header. Throws Error if it lies outside `bytes`.
uint64_t readInteger(const Buffer& bytes, size_t offset, size_t size);

/// Bytes 4 to 7, or nothing.
std::string_view identifierOf(const Buffer& bytes);

/// Schemaless data as nested lists and dictionaries, or else only its size.
Argument decodeFlexbuffer(const Buffer& bytes, Budget& budget);

} // namespace fxsleuth::artifact
