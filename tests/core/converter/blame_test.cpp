#include "core/converter/log_clues.h"
#include "core/converter/registry.h"

#include <gmock/gmock.h>

namespace fxsleuth {
namespace {

using namespace testing;

TEST(RunFailure, BlamesTheNodeWhoseOperatorLiteRtNames) {
    Program program;
    Graph& graph = program.graph;
    graph.inputs = {{.name = "x"}, {.name = "ids"}};
    graph.types = {{"x", ValueType::tensor(DType::Float32, {2, 2})},
                   {"ids", ValueType::tensor(DType::Int64, {2})}};
    const auto add = [&](const std::string& name, const std::string& op,
                         std::vector<NamedArgument> arguments) {
        graph.nodes.push_back({.name = name, .op = op, .arguments = std::move(arguments), .results = {name}});
        graph.types[name] = ValueType::tensor(DType::Float32, {2, 2});
    };
    add("table", "aten.sin.default", {{"self", ValueRef{"x"}}});
    add("rows", "aten.embedding.default", {{"weight", ValueRef{"table"}}, {"indices", ValueRef{"ids"}}});
    add("cos", "aten.cos.default", {{"self", ValueRef{"rows"}}});
    graph.outputs = {{.value = ValueRef{"cos"}}};
    const Tensor x = Tensor::of<float>({2, 2}, {1, 2, 3, 4});
    program.exampleInputs = {{x, Tensor::of<int64_t>({2}, {0, 1})}};

    const auto converter = makeConverter({});
    const Conversion conversion = converter->convert(Model::store(program), {}, {});
    ASSERT_TRUE(conversion.artifact);
    const Execution execution = converter->run(
        *conversion.artifact, {.inputs = {x, Tensor::of<int64_t>({2}, {0, 9})}, .outputCount = 1}, {});
    ASSERT_TRUE(execution.failure);
    EXPECT_THAT(execution.failure->nodes, ElementsAre("rows")) << execution.failure->message;
}

TEST(LogClues, AFatalLineIsTheLastThatGivesAReason) {
    EXPECT_EQ(findFatalLine("Check failed: harmless\nF0000 a.cc:3] Check failed: rank < 5\n  @ 0x1 main\n"),
              "F0000 a.cc:3] Check failed: rank < 5");
    EXPECT_EQ(findFatalLine("converting\nAborted\n"), "");
}

TEST(LogClues, ATracebackThatWasCutOffIsHarmless) {
    const std::string_view errors = "Traceback (most recent call last):\n"
                                    "  File \"/a/b.py\", line 9, in <module>\n"
                                    "    main()\n"
                                    "  File \"<eval_with_key>.3 from /a/c.py:7 in f\", line 4, in forward\n"
                                    "ValueError: no\n";
    EXPECT_THAT(findUncaughtException(errors).value().frames,
                ElementsAre("<eval_with_key>:forward:4", "b.py:<module>"));
    for (size_t size = 0; size < errors.size(); ++size) {
        const auto traceback = findUncaughtException(errors.substr(0, size));
        EXPECT_TRUE(!traceback || std::string_view("ValueError: no").starts_with(traceback->complaint));
    }
}

} // namespace
} // namespace fxsleuth
