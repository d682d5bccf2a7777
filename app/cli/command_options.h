#pragma once

#include "app/cli/hunt_options.h"
#include "app/cli/options.h"
#include "core/converter/registry.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <cmath>
#include <ranges>

namespace fxsleuth::cli {

/// Declares the options that several commands share. It is all inline, since CLI11 is slow to compile.
class CommandOptions {
public:
    CommandOptions(CLI::App& app, Options& options) : m_app(app), m_options(options) {}

    CLI::App& app() const { return m_app; }

    CLI::Option* path(const std::string& names, const std::string& typeName, fs::path& target,
                      const std::string& help) const {
        return text(names, typeName, help, [&target](const std::string& value) { target = value; });
    }

    /// An empty value is usually an unset shell variable, so it must not pass for the default.
    CLI::Option* text(const std::string& names, const std::string& typeName, const std::string& help,
                      const std::function<void(const std::string&)>& store) const {
        return m_app.add_option_function<std::string>(names, store, help)
            ->type_name(typeName)
            ->check([](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
    }

    template <typename T>
    CLI::Option* choice(const std::string& name, T& target, std::vector<std::pair<std::string, T>> choices,
                        const std::string& help) const {
        const std::string names = fmt::to_string(fmt::join(std::views::keys(choices), "|"));
        return text(name, names, help, [=, &target](const std::string& value) {
            const auto found = std::ranges::find(choices, value, &std::pair<std::string, T>::first);
            if (found == choices.end())
                throw CLI::ValidationError(fmt::format("{} takes {}, not {}", name, names, value));
            target = found->second;
        });
    }

    void model() const {
        path("MODEL", "", m_options.file, "A .pt2 from torch.export.save")->required();
        method();
        m_app.add_flag("--json", m_options.json, "Print the result as JSON");
    }

    void method() const {
        text("--method", "NAME", "The program to read, if the file holds several",
             [&open = m_options.open](const std::string& name) { open.method = name; });
    }

    void execution() const {
        path("--inputs", "IN.npz", m_options.open.inputsFile, "Arrays to use in place of the example inputs");
        number("--timeout", "SECONDS", "Give up on any one step after this long",
               [&settings = m_options.settings](double seconds) {
                   if (seconds == 0)
                       throw CLI::ValidationError("--timeout must be above 0; leave it out for no limit");
                   settings.timeout = Seconds(seconds);
               });
    }

    void converter() const {
        ConverterSettings& settings = m_options.settings.converter;
        text("-c,--converter", "NAME",
             fmt::format("One of: {}; or a pipeline FILE.py (default: {})", fmt::join(converterNames(), ", "),
                         settings.name),
             [&settings](const std::string& name) { settings.name = name; });
        builtinOptions();
        text("--option", "KEY=VALUE", "A setting of another converter; may be repeated",
             [&settings](const std::string& option) {
                 if (option.find('=') == std::string::npos || option.starts_with('='))
                     throw CLI::ValidationError(fmt::format("--option takes KEY=VALUE, not {}", option));
                 settings.options.push_back(option);
             })
            ->trigger_on_parse();
    }

    void builtinOptions() const {
        ConverterSettings& settings = m_options.settings.converter;
        BuiltinOptions& builtin = settings.builtin;
        choice(
            "--precision", settings.precision,
            {{"fp32", Precision::Fp32}, {"fp16", Precision::Fp16}, {"int8-dynamic", Precision::Int8Dynamic}},
            "How the built-in converter stores weights (default: fp32)");
        app().add_flag("--channels-last-io", builtin.hasChannelsLastIo,
                       "Built-in: inputs and outputs with four axes are NHWC");
        app().add_flag("--composites", builtin.keepsComposites,
                       "Built-in: keep attention and marked patterns as StableHLO composites");
        app().add_flag("--fixed-sizes", builtin.fixesSizes, "Built-in: fix dynamic sizes to the example's");
        text("--disable-pass", "NAME", "Built-in: leave out a pass; may be repeated",
             [&builtin](const std::string& pass) { builtin.disabledPasses.push_back(pass); })
            ->trigger_on_parse();
        text("--stop-after", "NAME", "Built-in: run no pass after this one",
             [&builtin](const std::string& pass) { builtin.lastPass = pass; });
    }

    void python(const std::string& help) const {
        text("--python", "PATH", help, [&options = m_options](const std::string& path) {
            options.settings.converter.python = path;
            options.open.operators.python = path;
        });
    }

    /// For the commands that run the reference.
    void operators() const {
        OperatorSources& sources = m_options.open.operators;
        text("--load-library", "LIB.so", "A library of operators for LibTorch; may be repeated",
             [&sources](const std::string& path) { sources.libraries.emplace_back(path); })
            ->trigger_on_parse();
        text("--import", "MODULE", "A Python module or .py file that defines operators; may be repeated",
             [&sources](const std::string& module) { sources.modules.push_back(module); })
            ->trigger_on_parse();
    }

    CLI::Option* artifact() const {
        return path("--artifact", "FILE", m_options.artifact,
                    "Compare this converted model instead of converting");
    }

    void tolerance() const {
        Tolerance& tolerance = m_options.settings.tolerance;
        number("--rtol", "NUMBER", "Relative tolerance (default: by dtype and precision)",
               [&tolerance](double value) { tolerance.rtol = value; });
        number("--atol", "NUMBER", "Absolute tolerance (default: rtol times the largest expected value)",
               [&tolerance](double value) { tolerance.atol = value; });
    }

    void release(const std::string& help) const {
        text("--for-torch", "VERSION", help, [&settings = m_options.settings](const std::string& version) {
            settings.release = TorchRelease::parse(version);
        });
    }

    void count(const std::string& name, std::optional<int>& target, const std::string& help) const {
        text(name, "N", help, [name, &target](const std::string& value) { target = readCount(name, value); });
    }

    CLI::Option* nodes(const std::string& name, std::string& list, const std::string& help) const {
        return text(name, "NODES", help, [&list](const std::string& more) { list += more + ','; })
            ->trigger_on_parse();
    }

    void turnOff(const std::string& name, bool& target, const std::string& help) const {
        m_app.add_flag_callback(name, [&target] { target = false; }, help);
    }

private:
    void number(const std::string& name, const std::string& typeName, const std::string& help,
                const std::function<void(double)>& store) const {
        text(name, typeName, help, [=](const std::string& value) {
            char* end = nullptr;
            const double number = std::strtod(value.c_str(), &end);
            if (*end != '\0' || !std::isfinite(number) || number < 0)
                throw CLI::ValidationError(fmt::format("{} takes a number from 0 up, not {}", name, value));
            store(number);
        });
    }

    CLI::App& m_app;
    Options& m_options;
};

} // namespace fxsleuth::cli
