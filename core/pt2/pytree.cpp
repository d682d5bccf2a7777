#include "core/pt2/pytree.h"

#include "core/graph/print.h"
#include "core/pt2/inert.h"
#include "core/pt2/pt2.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace fxsleuth::pt2 {
namespace {

using nlohmann::json;
using pickle::Object;

constexpr int kMaxDepth = 100;
constexpr std::string_view kTuple = "builtins.tuple";
constexpr std::string_view kList = "builtins.list";
constexpr std::string_view kDict = "builtins.dict";

/// A container of the call, or a leaf.
struct Tree {
    std::string type; ///< Empty for a leaf.
    /// The key or attribute of each child; empty for a sequence.
    std::vector<Datum> keys;
    std::vector<Tree> children;
};

json parseShallow(const std::string& text) {
    const auto limitDepth = [](int depth, json::parse_event_t, json&) {
        if (depth > 2 * kMaxDepth)
            throw Error("the arguments are nested more than {} deep", kMaxDepth);
        return true;
    };
    return json::parse(text, limitDepth, false);
}

/// Dicts and most registered classes list their keys as the context, and dataclasses [fields, fields that are
/// None].
std::vector<Datum> keysIn(const json& context, size_t children) {
    json keys = context.is_string() ? parseShallow(context.get<std::string>()) : context;
    if (keys.is_object())
        keys = keys.value("dict_context", json());
    if (keys.is_array() && !keys.empty() && keys[0].is_array())
        keys = json(keys[0]);
    if (!keys.is_array() || keys.size() != children)
        return {};
    std::vector<Datum> result;
    for (const json& key : keys) {
        if (!key.is_string() && !key.is_number_integer())
            return {};
        result.push_back(key.is_string() ? Datum(key.get<std::string>()) : Datum(key.get<int64_t>()));
    }
    return result;
}

Tree toTree(const json& spec) {
    Tree tree;
    if (spec.at("type").is_null())
        return tree;
    tree.type = spec.at("type").get<std::string>();
    for (const json& child : spec.at("children_spec"))
        tree.children.push_back(toTree(child));
    tree.keys = keysIn(spec.at("context"), tree.children.size());
    return tree;
}

Tree parseSpec(const std::string& text) {
    try {
        return toTree(parseShallow(text).at(1));
    } catch (const json::exception&) {
        throw Error("the description of the arguments is malformed");
    }
}

json toJson(const Tree& tree) {
    if (tree.type.empty())
        return {{"type", nullptr}, {"context", nullptr}, {"children_spec", json::array()}};
    json keys = json::array();
    for (const Datum& key : tree.keys)
        keys.push_back(std::holds_alternative<int64_t>(key) ? json(std::get<int64_t>(key))
                                                            : json(std::get<std::string>(key)));
    json children = json::array();
    for (const Tree& child : tree.children)
        children.push_back(toJson(child));
    return {{"type", tree.type},
            {"context", tree.type == kDict ? keys.dump() : "null"},
            {"children_spec", children}};
}

std::string toSpec(const Tree& tree) {
    return json::array({1, toJson(tree)}).dump();
}

bool isPortable(const Tree& tree) {
    const auto isPlainKey = [](const Datum& key) {
        return !std::holds_alternative<std::string>(key) || isSafeInQuotes(std::get<std::string>(key));
    };
    const bool isPlainDict = tree.type == kDict && tree.keys.size() == tree.children.size() &&
                             std::ranges::all_of(tree.keys, isPlainKey);
    return (tree.type.empty() || tree.type == kTuple || tree.type == kList || isPlainDict) &&
           std::ranges::all_of(tree.children, isPortable);
}

size_t countLeaves(const Tree& tree) {
    size_t count = tree.type.empty() ? 1 : 0;
    for (const Tree& child : tree.children)
        count += countLeaves(child);
    return count;
}

/// Empty unless the spec is well formed and has that many leaves.
std::optional<Tree> treeWith(const std::string& spec, size_t leaves) {
    try {
        if (Tree tree = parseSpec(spec); countLeaves(tree) == leaves)
            return tree;
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<Tree> portableTree(const std::string& spec, size_t leaves) {
    std::optional<Tree> tree = treeWith(spec, leaves);
    return tree && isPortable(*tree) ? tree : std::nullopt;
}

/// Whether it is `(args, kwargs)`, with keywords that torch can paste into the code of `forward`.
bool isCall(const Tree& tree) {
    const auto isKeyword = [](const Datum& key) {
        return std::holds_alternative<std::string>(key) && isIdentifier(std::get<std::string>(key));
    };
    return tree.children.size() == 2 && tree.children[0].type == kTuple && tree.children[1].type == kDict &&
           std::ranges::all_of(tree.children[1].keys, isKeyword);
}

using Leaf = std::vector<std::string>::const_iterator;

std::string formatTree(const Tree& tree, Leaf& leaf);

void appendChildren(std::vector<std::string>& parts, const Tree& tree, bool asKeywords, Leaf& leaf) {
    for (size_t i = 0; i < tree.children.size(); ++i) {
        std::string label;
        if (!tree.keys.empty()) {
            const auto* name = std::get_if<std::string>(&tree.keys[i]);
            label = asKeywords && name != nullptr ? printable(*name) + "="
                                                  : formatArgument(toArgument(tree.keys[i])) + ": ";
        }
        parts.push_back(label + formatTree(tree.children[i], leaf));
    }
}

std::string formatTree(const Tree& tree, Leaf& leaf) {
    if (tree.type.empty())
        return *leaf++;
    std::vector<std::string> parts;
    appendChildren(parts, tree, tree.type != kDict, leaf);
    const std::string items = fmt::to_string(fmt::join(parts, ", "));
    if (tree.type == kTuple)
        return "(" + items + (parts.size() == 1 ? ",)" : ")");
    if (tree.type == kList || tree.type == kDict)
        return tree.type == kList ? "[" + items + "]" : "{" + items + "}";
    return printable(tree.type.substr(tree.type.rfind('.') + 1)) + "(" + items + ")";
}

Tree tupleOf(std::vector<Tree> children) {
    return {.type = std::string(kTuple), .children = std::move(children)};
}

void flatten(TorchFile& saved, const Tree& tree, const Object& object, std::vector<Datum>& leaves) {
    if (tree.type.empty()) {
        if (object.kind == Object::Kind::Scalar)
            leaves.push_back(object.scalar);
        else if (const auto tensor = saved.tensorOf(object))
            leaves.emplace_back(*tensor);
        else
            throw Error("one is neither a plain value nor a tensor with data ({})", printable(object.name));
        return;
    }
    for (size_t i = 0; i < tree.children.size(); ++i) {
        const Object* child = nullptr;
        if (!tree.keys.empty())
            child = object.find(tree.keys[i]);
        else if (object.items.size() == tree.children.size())
            child = object.items[i];
        if (child == nullptr)
            throw Error("only its own library can take a {} apart", printable(tree.type));
        flatten(saved, tree.children[i], *child, leaves);
    }
}

void unflatten(TorchFileWriter& writer, const Tree& tree, std::vector<Datum>::const_iterator& leaf) {
    using enum TorchFileWriter::Container;
    if (tree.type.empty()) {
        writer.write(*leaf++);
        return;
    }
    writer.begin(tree.type == kTuple ? Tuple : tree.type == kList ? List : Dict);
    for (size_t i = 0; i < tree.children.size(); ++i) {
        if (tree.type == kDict)
            writer.write(tree.keys[i]);
        unflatten(writer, tree.children[i], leaf);
    }
    writer.end();
}

} // namespace

std::vector<Datum> flattenInputs(TorchFile& saved, const std::string& inputSpec) {
    std::vector<Datum> leaves;
    flatten(saved, parseSpec(inputSpec), saved.root(), leaves);
    return leaves;
}

CallingConvention portableConvention(const Program& program) {
    const auto inputs = program.graph.userInputs();
    const auto outputs =
        static_cast<size_t>(std::ranges::count_if(program.graph.outputs, &Output::isForUser));
    CallingConvention convention = program.convention.value_or(CallingConvention());

    auto inputTree = portableTree(convention.inputSpec, inputs.size());
    if (!inputTree || !isCall(*inputTree)) {
        inputTree = tupleOf({tupleOf(std::vector<Tree>(inputs.size())), Tree{.type = std::string(kDict)}});
        convention.argumentNames.clear();
        for (const Input* input : inputs)
            convention.argumentNames.push_back(input->name);
    }
    // torch pastes these into the code of `forward`.
    if (!std::ranges::all_of(convention.argumentNames, isIdentifier))
        convention.argumentNames.clear();
    convention.inputSpec = toSpec(*inputTree);
    convention.outputSpec =
        toSpec(portableTree(convention.outputSpec, outputs).value_or(tupleOf(std::vector<Tree>(outputs))));
    return convention;
}

std::vector<Buffer> saveInputs(const std::vector<Datum>& leaves, const std::string& inputSpec) {
    const Tree tree = parseSpec(inputSpec);
    if (countLeaves(tree) != leaves.size())
        throw Error("the program takes {}, but has {} as examples", countOf(countLeaves(tree), "input"),
                    leaves.size());
    TorchFileWriter writer;
    auto leaf = leaves.begin();
    unflatten(writer, tree, leaf);
    return writer.finish();
}

} // namespace fxsleuth::pt2

std::string fxsleuth::formatCall(const Program& program) {
    using namespace pt2;
    std::vector<std::string> inputs;
    for (const Input* input : program.graph.userInputs())
        inputs.push_back(input->literal ? formatArgument(*input->literal) : printable(input->name));
    std::vector<std::string> outputs;
    for (const Output& output : program.graph.outputs) {
        const auto* value = output.value.as<ValueRef>();
        if (output.isForUser())
            outputs.push_back(value != nullptr ? printable(value->name) : formatArgument(output.value));
    }
    const CallingConvention convention = program.convention.value_or(CallingConvention());
    const auto call = treeWith(convention.inputSpec, inputs.size());
    const auto result = treeWith(convention.outputSpec, outputs.size());
    if (!call || !result || !isCall(*call))
        return {};
    std::vector<std::string> arguments;
    Leaf input = inputs.begin();
    for (const Tree& group : call->children)
        appendChildren(arguments, group, true, input);
    Leaf output = outputs.begin();
    return fmt::format("({}) -> {}", fmt::join(arguments, ", "), formatTree(*result, output));
}
