// Talks to resources/python/fxsleuth/workers/custom_operators.py, which describes the messages.
#include "core/torch/python_kernels.h"

#include "core/process/data_transfer.h"
#include "core/process/scratch.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/torch/user_python.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;

/// Moves the tensors and numbers to `leaves`, and describes how they nest.
Json describe(const IValue& value, Values& leaves) {
    if (value.isDevice())
        return {{"device", "cpu"}};
    if (value.isComplexDouble()) {
        const c10::complex<double> number = value.toComplexDouble();
        return {{"complex", Json::array({describe(number.real(), leaves), describe(number.imag(), leaves)})}};
    }
    if (!value.isList()) {
        leaves.push_back(value);
        return leaves.size() - 1;
    }
    Json items = Json::array();
    for (const IValue& item : value.toListRef())
        items.push_back(describe(item, leaves));
    return items;
}

IValue rebuild(const Json& description, const std::vector<Datum>& data, const Values& operands) {
    if (description.is_array()) {
        c10::impl::GenericList items(c10::AnyType::get());
        for (const Json& item : description)
            items.push_back(rebuild(item, data, operands));
        return items;
    }
    if (description.is_object()) {
        return operands.at(description.at("view_of").get<size_t>())
            .toTensor()
            .as_strided(description.at("shape").get<Shape>(), description.at("strides").get<Shape>(),
                        description.at("offset").get<int64_t>());
    }
    Lender lender;
    const IValue value = lender.lend(data.at(description.get<size_t>()));
    forEachTensor(value, [&](const at::Tensor& tensor) { lender.makeWritable(tensor); });
    return value;
}

/// Python works on a shared mapping of the operands' file, so its writes are there.
void copyWritesBack(const Json& positions, const Json& operandsFile, const Values& operands) {
    const std::vector<Datum> written = importData(operandsFile);
    for (const Json& position : positions) {
        const Buffer& contents = std::get<Tensor>(written.at(position.get<size_t>())).storage();
        const c10::Storage& storage = operands.at(position.get<size_t>()).toTensor().storage();
        std::copy_n(contents.data(), std::min(contents.size(), storage.nbytes()),
                    static_cast<std::byte*>(storage.mutable_data()));
    }
}

class UserPython {
public:
    UserPython(const Command& command, std::vector<std::string> modules)
        : m_command(command), m_modules(std::move(modules)), m_worker("the Python for --import", command) {}

    bool serves(const Command& command, const std::vector<std::string>& modules) const {
        return command.arguments == m_command.arguments && modules == m_modules;
    }

    void importModules() { ask({{"command", "import"}}, "while importing the modules of --import"); }

    const Kernel* find(const std::string& op) {
        if (!m_kernels.contains(op)) {
            const Json schema = ask({{"command", "schema"}, {"op", op}}, "while looking it up").at("schema");
            if (schema.is_null())
                return nullptr;
            addKernel(m_kernels, schema.get<std::string>(),
                      [this, op](const Values& arguments) { return call(op, arguments); });
        }
        const auto found = m_kernels.find(op);
        return found != m_kernels.end() ? &found->second : nullptr;
    }

private:
    Json ask(Json request, std::string_view activity) {
        // With every request, since a Python that has crashed starts again.
        request["modules"] = m_modules;
        try {
            Json reply = m_worker.call(request, {});
            if (reply.contains("problem"))
                throw Error("{}", printable(reply.at("problem").get<std::string>()));
            return reply;
        } catch (const WorkerLost& lost) {
            throw Error("Python {} {}; check that the same works outside fxsleuth", lost.what(), activity);
        }
    }

    Values call(const std::string& op, const Values& arguments) {
        Values operands;
        Json nesting = Json::array();
        for (const IValue& argument : arguments)
            nesting.push_back(describe(argument, operands));
        std::vector<Datum> data(operands.size());
        std::ranges::transform(operands, data.begin(), [](const IValue& value) { return toDatum(value); });

        const ScratchFolder folder;
        const Json operandsFile = exportData(data, folder.path() / "operands");
        const Json reply = ask({{"command", "call"},
                                {"op", op},
                                {"arguments", nesting},
                                {"operands", operandsFile},
                                {"results_file", (folder.path() / "results").string()}},
                               "while running it");
        copyWritesBack(reply.at("written"), operandsFile, operands);
        data = importData(reply.at("data"));
        Values results;
        for (const Json& result : reply.at("results"))
            results.push_back(rebuild(result, data, operands));
        return results;
    }

    Command m_command;
    std::vector<std::string> m_modules;
    Worker m_worker;
    Kernels m_kernels;
};

/// One for the process, as LibTorch's own table of operators is.
std::unique_ptr<UserPython>& userPython() {
    static std::unique_ptr<UserPython> python;
    return python;
}

} // namespace

void importModules(const Command& worker, const std::vector<std::string>& modules) {
    std::unique_ptr<UserPython>& python = userPython();
    if (!python || !python->serves(worker, modules))
        python = std::make_unique<UserPython>(worker, modules);
    python->importModules();
}

const Kernel* findPythonKernel(const std::string& op) {
    return userPython() ? userPython()->find(op) : nullptr;
}

} // namespace fxsleuth::libtorch
