#include "core/builtin/file/options.h"

#include "core/builtin/file/schema.h"
#include "core/builtin/require.h"
#include "core/support/overloaded.h"

#include <flatbuffers/flexbuffers.h>

#include <utility>

namespace fxsleuth::builtin {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

void addToFlexbuffer(flexbuffers::Builder& out, const Argument& argument) {
    std::visit(
        Overloaded{
            [&](std::monostate) { out.Null(); },
            [&](bool value) { out.Bool(value); },
            [&](int64_t value) { out.Int(value); },
            // XNNPACK reads an attribute's bytes as a float, whatever the map says.
            [&](double value) { out.Float(static_cast<float>(value)); },
            [&](const std::string& text) { out.String(text); },
            [&](const ArgumentList& list) {
                const size_t start = out.StartVector();
                for (const Argument& element : list)
                    addToFlexbuffer(out, element);
                out.EndVector(start, false, false);
            },
            [&](const ArgumentDict& entries) {
                const size_t start = out.StartMap();
                for (const NamedArgument& entry : entries) {
                    out.Key(entry.name);
                    addToFlexbuffer(out, entry.value);
                }
                out.EndMap(start);
            },
            [](const auto&) { throw Error("an attribute is not a number, a string or a list of them"); },
        },
        argument.variant());
}

/// Calls `use` with a value of the C++ type that stores the schema's scalar type.
template <typename Use>
auto withScalarType(reflection::BaseType type, const Use& use) {
    switch (type) {
    case reflection::Bool:
    case reflection::UByte: return use(uint8_t{});
    case reflection::Byte: return use(int8_t{});
    case reflection::Int: return use(int32_t{});
    case reflection::UInt: return use(uint32_t{});
    case reflection::Long: return use(int64_t{});
    case reflection::Float: return use(float{});
    default: throw std::logic_error("an option has a type that the writer lacks");
    }
}

class OptionWriter {
public:
    OptionWriter(FlatBufferBuilder& builder, const CalleeWriter& addCallee)
        : m_builder(builder), m_addCallee(addCallee) {}

    /// Strings, vectors and subgraphs must be complete before the table starts, so fields wait until then.
    void prepare(const reflection::Field& field, const Argument& value) {
        const flatbuffers::voffset_t slot = field.offset();
        const reflection::BaseType type = field.type()->base_type();
        if (type == reflection::String || type == reflection::Vector) {
            const Offset<void> data = type == reflection::String
                                          ? m_builder.CreateString(value.toString()).Union()
                                          : addVector(field, value);
            m_fields.emplace_back([=, this] { m_builder.AddOffset(slot, data); });
            return;
        }
        withScalarType(type, [&]<typename T>(T) {
            m_fields.emplace_back(
                [=, this, number = scalar<T>(field, value)] { m_builder.AddElement(slot, number); });
        });
    }

    Offset<void> finish() {
        const flatbuffers::uoffset_t start = m_builder.StartTable();
        for (const auto& addField : m_fields)
            addField();
        return {m_builder.EndTable(start)};
    }

private:
    int64_t integer(const reflection::Field& field, const Argument& value) {
        if (const auto* callee = value.as<Subgraph>())
            return m_addCallee(*callee);
        if (const auto* dtype = value.as<DType>())
            return static_cast<int64_t>(fileType(*dtype));
        if (const auto* name = value.as<std::string>(); name != nullptr && field.type()->index() >= 0)
            return enumerator(*fileSchema().enums()->Get(field.type()->index()), *name).value();
        return value.as<bool>() != nullptr ? static_cast<int64_t>(value.toBool()) : value.toInt();
    }

    template <typename T>
    T scalar(const reflection::Field& field, const Argument& value) {
        if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(value.toDouble());
        } else {
            const int64_t number = integer(field, value);
            require(std::in_range<T>(number), "the option {} is too large for the file",
                    field.name()->string_view());
            return static_cast<T>(number);
        }
    }

    Offset<void> addVector(const reflection::Field& field, const Argument& value) {
        if (value.as<ArgumentDict>() != nullptr) {
            flexbuffers::Builder out;
            addToFlexbuffer(out, value);
            out.Finish();
            m_builder.ForceVectorAlignment(out.GetSize(), 1, sizeof(double));
            return m_builder.CreateVector(out.GetBuffer()).Union();
        }
        return withScalarType(field.type()->element(), [&]<typename T>(T) {
            std::vector<T> elements;
            for (const Argument& element : value.toList())
                elements.push_back(scalar<T>(field, element));
            return m_builder.CreateVector(elements).Union();
        });
    }

    FlatBufferBuilder& m_builder;
    const CalleeWriter& m_addCallee;
    std::vector<std::function<void()>> m_fields;
};

} // namespace

OptionTable addOptions(FlatBufferBuilder& builder, const reflection::EnumVal& op, const Node& node,
                       const CalleeWriter& addCallee) {
    OptionTable options;
    const reflection::Object* table = nullptr;
    if (const auto* mark = op.attributes() != nullptr ? op.attributes()->LookupByKey("options") : nullptr) {
        const std::string_view name = mark->value()->string_view();
        options.isInSecondUnion = findEnumerator("BuiltinOptions2", name) != nullptr;
        const auto& kind = enumerator(options.isInSecondUnion ? "BuiltinOptions2" : "BuiltinOptions", name);
        options.kind = kind.value();
        table = fileSchema().objects()->Get(kind.union_type()->index());
    }

    OptionWriter writer(builder, addCallee);
    for (const NamedArgument& option : node.arguments) {
        if (option.name.empty())
            continue;
        const auto* field = table != nullptr ? table->fields()->LookupByKey(option.name.c_str()) : nullptr;
        if (field == nullptr)
            throw std::logic_error(fmt::format("the schema has no option {} for {}", option.name, node.op));
        writer.prepare(*field, option.value);
    }
    if (table != nullptr)
        options.table = writer.finish();
    return options;
}

} // namespace fxsleuth::builtin
