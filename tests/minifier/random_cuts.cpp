// random_cuts FOLDER SEED COUNT MODEL... writes up to COUNT random cuts of each model for test_cuts.py:
// FOLDER/M-N.pt2 for the model at position M, with what it must return in M-N.expected.

#include "core/archive/torch_file.h"
#include "core/pt2/pt2.h"
#include "core/reference/reference.h"
#include "minifier/cut/cut.h"

#include <algorithm>
#include <fstream>
#include <random>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kMaxNodes = 24;

NodeSet connectedWindow(const GraphIndex& index, size_t start, size_t size, std::mt19937& random) {
    std::set<size_t> nodes;
    for (std::vector<size_t> frontier{start}; !frontier.empty() && nodes.size() < size;) {
        std::swap(frontier[random() % frontier.size()], frontier.back());
        const size_t node = frontier.back();
        frontier.pop_back();
        if (!nodes.insert(node).second)
            continue;
        frontier.insert(frontier.end(), index.producers(node).begin(), index.producers(node).end());
        frontier.insert(frontier.end(), index.consumers(node).begin(), index.consumers(node).end());
    }
    return {nodes.begin(), nodes.end()};
}

std::set<NodeSet> chooseCuts(const Graph& graph, size_t count, std::mt19937& random) {
    const GraphIndex index(graph);
    const size_t total = graph.nodes.size();
    std::set<NodeSet> cuts;
    for (size_t round = 0; round < count; ++round) {
        const size_t size = 1 + random() % std::min(total, kMaxNodes);
        const size_t start = random() % total;
        if (round % 2 == 0) {
            cuts.insert(connectedWindow(index, start, size, random));
            continue;
        }
        // Scattered, but near enough to each other to share values.
        std::set<size_t> nodes;
        while (nodes.size() < size)
            nodes.insert((start + random() % (3 * size)) % total);
        cuts.emplace(nodes.begin(), nodes.end());
    }
    return cuts;
}

void writeExpected(const std::vector<Datum>& values, const fs::path& path) {
    TorchFileWriter writer;
    writer.begin(TorchFileWriter::Container::List);
    for (const Datum& value : values)
        writer.write(value);
    writer.end();
    std::ofstream file(path, std::ios::binary);
    for (const Buffer& part : writer.finish())
        file.write(reinterpret_cast<const char*>(part.data()), static_cast<std::streamsize>(part.size()));
}

void writeCuts(const std::vector<std::string>& arguments) {
    const fs::path folder = arguments.at(0);
    std::mt19937 random(std::stoul(arguments.at(1)));
    const size_t count = std::stoul(arguments.at(2));
    Reference reference;
    for (size_t position = 0; position + 3 < arguments.size(); ++position) {
        fmt::print(stderr, "{}\n", arguments[position + 3]);
        const Model model = Model::open(arguments[position + 3]);
        const Recording recording = reference.record(model, {});
        const Cutter cutter(model.program(), recording);
        size_t number = 0;
        for (const NodeSet& nodes : chooseCuts(model.graph(), count, random)) {
            const Cut cut = cutter.cut(nodes);
            validate(cut.program.graph);
            const std::string stem = fmt::format("{}-{}", position, number++);
            writePt2(cut.program, folder / (stem + ".pt2"));
            writeExpected(cut.expected, folder / (stem + ".expected"));
        }
    }
}

} // namespace
} // namespace fxsleuth::minifier

int main(int count, char** arguments) {
    try {
        fxsleuth::minifier::writeCuts({arguments + 1, arguments + count});
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
