#include "core/builtin/pipeline/pass_selection.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using Names = std::vector<std::string_view>;

bool contains(const auto& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

void requireAmong(const Names& choices, std::string_view name, std::string_view fault) {
    if (!contains(choices, name))
        throw Error("{} {}; choose from {}", fault, printable(name), fmt::join(choices, ", "));
}

} // namespace

std::vector<const Pass*> selectPasses(const BuiltinOptions& options) {
    Names all;
    Names optional;
    for (const Pass& pass : allPasses()) {
        all.emplace_back(pass.name);
        if (pass.need == Pass::Need::Optional)
            optional.emplace_back(pass.name);
    }
    for (const std::string& name : options.disabledPasses) {
        requireAmong(optional, name,
                     contains(all, name) ? "--disable-pass cannot leave out the required pass"
                                         : "--disable-pass knows no pass");
    }
    if (!options.lastPass.empty())
        requireAmong(all, options.lastPass, "--stop-after knows no pass");

    std::vector<const Pass*> passes;
    for (const Pass& pass : allPasses()) {
        if (!contains(options.disabledPasses, pass.name))
            passes.push_back(&pass);
        if (pass.name == options.lastPass)
            break;
    }
    return passes;
}

bool hasReached(std::string_view pass, std::string_view milestone) {
    const auto find = [](std::string_view name) {
        return std::ranges::find_if(allPasses(), [&](const Pass& item) { return item.name == name; });
    };
    return find(pass) >= find(milestone);
}

} // namespace fxsleuth::builtin
