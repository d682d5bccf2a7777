#include "core/builtin/numbers.h"
#include "core/builtin/size_evaluator.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin::tfl {
namespace {

/// Each size is an int32 vector of one element. LiteRT can then gather and join sizes before it allocates,
/// which it cannot do with PACK.
class LiteRtSizes final : public SizeEvaluator {
public:
    explicit LiteRtSizes(Builder& builder) : SizeEvaluator(builder, "tfl") {}

    Value asVector(const Argument& number) const {
        const auto* value = number.as<ValueRef>();
        return value != nullptr ? builder().value(value->name)
                                : builder().integers({number.toInt()}, DType::Int32);
    }

private:
    std::string readAxis(const Value& tensor, int64_t axis, const Size& /*result*/) override {
        const std::string shape = builder().remember("shape of " + tensor.name, [&] {
            return add("SHAPE", {{"", tensor}, {"out_type", std::string("INT32")}}, tensor.rank());
        });
        return add("GATHER", {{"", ValueRef{shape}}, {"", asVector(axis)}, {"axis", 0}}, 1);
    }

    std::string readNumber(const std::string& number) override {
        const std::optional<Value> tensor = tensorBehind(builder(), number);
        require(tensor.has_value(), "it needs a size that LiteRT cannot compute");
        return reshape(cast(*tensor, DType::Int32), {1}).name;
    }

    std::string apply(Operation operation, const Argument& first, const Argument& second,
                      const Size& /*result*/) override {
        static constexpr std::array kNames{"ADD", "MUL", "FLOOR_DIV", "MAXIMUM"};
        return add(kNames.at(static_cast<size_t>(operation)), {{"", asVector(first)}, {"", asVector(second)}},
                   1);
    }

    std::string add(std::string_view name, std::vector<NamedArgument> arguments, int64_t length) const {
        for (NamedArgument& argument : arguments)
            argument.passing =
                argument.name.empty() ? NamedArgument::Passing::Positional : NamedArgument::Passing::Keyword;
        return builder().add(fmt::format("tfl.{}", name), std::move(arguments), DType::Int32, {length}).name;
    }
};

} // namespace

Value integers(Builder& builder, const Sizes& values) {
    if (values.isFixed())
        return builder.integers(values, DType::Int32);
    std::string key = "sizes";
    for (const Size& size : values)
        key += " " + (size.isFixed() ? std::to_string(size.fixed()) : size.toSymPy());
    return builder.value(builder.remember(key, [&] {
        LiteRtSizes sizes(builder);
        Values parts;
        for (const Size& size : values)
            parts.push_back(sizes.asVector(sizes.evaluate(size)));
        if (parts.size() == 1)
            return parts.front().name;
        return op("CONCATENATION", parts.front(), ArgumentList(parts.begin() + 1, parts.end()), DType::Int32,
                  {parts.size()}, {{"axis", 0}})
            .name;
    }));
}

Value number(Builder& builder, const Size& size) {
    return size.isFixed() ? builder.scalar(size.fixed(), DType::Int32)
                          : reshape(integers(builder, {size}), {});
}

} // namespace fxsleuth::builtin::tfl
