#include "core/converter/circle_runtime.h"

#include "core/converter/environments.h"
#include "core/converter/messages.h"
#include "core/converter/python_worker.h"
#include "core/support/error.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

constexpr const char* kSubject = "the Circle runtime";

class CircleRuntime final : public Runtime {
public:
    explicit CircleRuntime(const fs::path& usersPython) : m_usersPython(usersPython) {
        const auto python =
            usersPython.empty() ? environments::installedPython(circleRuntimePackages()) : usersPython;
        if (python)
            m_worker.emplace(kSubject, pythonWorkerCommand(*python, "circle_runtime", !usersPython.empty()));
    }

    void warmUp() override {
        if (m_worker)
            m_worker->warmUp();
    }

    std::map<std::string, std::string> versions(const Limits& limits) override {
        if (!m_worker || !m_versions.empty())
            return m_versions;
        try {
            m_versions = messages::askVersions(*m_worker, {.stop = limits.stop});
        } catch (const Error& error) {
            const std::string_view cause = error.what();
            m_whyMissing = cause.substr(0, cause.rfind("; "));
        }
        return m_versions;
    }

    Execution run(const fs::path& artifact, const RunRequest& request, const Limits& limits) override {
        if (!m_worker || !versions(limits).contains("onert")) {
            throw Error(
                "running a .circle needs onert: {}; run `{}`, or name a Python that has it with --python",
                m_whyMissing, environments::remedy(circleRuntimePackages(), m_usersPython));
        }
        return runWithNumPy(*m_worker, kSubject, artifact, request, Json::object(), limits);
    }

    std::vector<Rung> climb(const fs::path& /*artifact*/, const RunRequest& /*request*/,
                            const Limits& /*limits*/) override {
        return {};
    }

private:
    fs::path m_usersPython;
    std::optional<Worker> m_worker;
    std::map<std::string, std::string> m_versions;
    std::string m_whyMissing = "it is not installed";
};

} // namespace

const ExternalConverter& circleRuntimePackages() {
    static constexpr ExternalConverter kPackages{
        .name = "tico", .environment = "tico", .packages = "onert circle-schema"};
    return kPackages;
}

std::unique_ptr<Runtime> makeCircleRuntime(const fs::path& usersPython) {
    return std::make_unique<CircleRuntime>(usersPython);
}

} // namespace fxsleuth
