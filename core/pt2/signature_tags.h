#pragma once

#include "core/graph/graph.h"

#include <array>

namespace fxsleuth::pt2 {

/// How a signature spells one kind of input or output, and the field that names its target.
template <typename Kind>
struct SpecTag {
    Kind kind;
    std::string_view tag;
    std::string_view targetField;
};

inline constexpr auto kInputTags = std::to_array<SpecTag<InputKind>>({
    {InputKind::User, "user_input", ""},
    {InputKind::Parameter, "parameter", "parameter_name"},
    {InputKind::Buffer, "buffer", "buffer_name"},
    {InputKind::Constant, "tensor_constant", "tensor_constant_name"},
    {InputKind::Object, "custom_obj", "custom_obj_name"},
    {InputKind::Token, "token", ""},
});
inline constexpr std::string_view kLiteralInputTag = "constant_input";

inline constexpr auto kOutputTags = std::to_array<SpecTag<OutputKind>>({
    {OutputKind::User, "user_output", ""},
    {OutputKind::Loss, "loss_output", ""},
    {OutputKind::BufferMutation, "buffer_mutation", "buffer_name"},
    {OutputKind::ParameterMutation, "parameter_mutation", "parameter_name"},
    {OutputKind::InputMutation, "user_input_mutation", "user_input_name"},
    {OutputKind::ParameterGradient, "gradient_to_parameter", "parameter_name"},
    {OutputKind::InputGradient, "gradient_to_user_input", "user_input_name"},
    {OutputKind::Token, "token", ""},
});

} // namespace fxsleuth::pt2
