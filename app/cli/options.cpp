#include "app/cli/options.h"

#include "app/cli/command_options.h"
#include "app/cli/commands.h"
#include "app/cli/version.h"
#include "core/converter/catalogue.h"

namespace fxsleuth::cli {
namespace {

using PredicateKind = minifier::PredicateSettings::Kind;

constexpr const char* kOverview = R"(Examples:
  fxsleuth model.pt2                    open the window
  fxsleuth check model.pt2              does it convert, run and match PyTorch?
  fxsleuth minify model.pt2 -o repro    find the operators at fault

`fxsleuth COMMAND --help` lists a command's options.
Exit codes: 0 done; 1 the answer is no; 2 bad usage, bad input or a missing set-up.)";

constexpr const char* kPythonForBoth =
    "Your Python for the converter (default: its own environment) and for --import (default: python3)";

void declareWindow(const CommandOptions& command, Options& options) {
    CLI::Option* file =
        command.path("FILE", "", options.file,
                     "A .pt2, .tflite, .circle, .pte or .fxsleuth session to open in the window");
    command.method();
    command.execution();
    command.converter();
    command.python(kPythonForBoth);
    command.operators();
    command.tolerance();
    command.path("--screenshot", "OUT.png", options.screenshot,
                 "Save the window once it has converted, then exit");
    command.text("--size", "WxH", "The window's size, such as 1366x768",
                 [&options](const std::string& value) { options.windowSize = readWindowSize(value); });
    command.choice("--theme", options.theme, {{"light", "light"}, {"dark", "dark"}}, "The window's colours");
    command.artifact()->needs(file);
    command.app().get_option("--method")->needs(file);
    command.app().get_option("--inputs")->needs(file);
}

void declareInspect(const CommandOptions& /*command*/, Options& /*options*/) {}

void declareRun(const CommandOptions& command, Options& options) {
    command.path("-o,--output", "OUT.npz", options.output, "Receives output_0, output_1, ...")->required();
    command.execution();
    command.operators();
    command.python("The Python for --import (default: python3)");
}

void declareConvert(const CommandOptions& command, Options& options) {
    command.path("-o,--output", "OUT", options.output, "Receives the artifact")->required();
    command.path("--stages", "DIR", options.stagesFolder, "Write each stage that finishes there, as text");
    command.execution();
    command.converter();
    command.python(kPythonForBoth);
    command.operators();
}

void declareJudging(const CommandOptions& command, Options& options) {
    command.execution();
    command.converter();
    command.python(kPythonForBoth);
    command.operators();
    command.tolerance();
    command.count("--input-sets", options.settings.inputSets,
                  "How many sets of inputs to try, the model's own included, before calling it right");
}

void declarePredicate(const CommandOptions& command, minifier::PredicateSettings& predicate) {
    command.text("--predicate", "WHAT",
                 fmt::format("What to keep: {} (default: auto, however the model fails)", kPredicateChoices),
                 [&predicate](const std::string& value) { readPredicate(value, predicate); });
    CLI::Option* script =
        command.text("--script", "'CMD {}'",
                     "Judge each candidate {} with a shell command: exit 0 good, 125 skip, else bad",
                     [&predicate](const std::string& text) {
                         predicate.kind = PredicateKind::Script;
                         predicate.script = text;
                     });
    for (const char* replaced :
         {"--predicate", "--converter", "--precision", "--option", "--rtol", "--atol", "--input-sets"})
        script->excludes(replaced);
    command.text("--match", "REGEX", "Keep any failure whose message or log matches, and no other",
                 [&predicate](const std::string& pattern) { predicate.match = pattern; });
}

CLI::Option* declareWithin(const CommandOptions& command, Options& options, std::string_view purpose) {
    const std::string help =
        fmt::format("{}: names, FIRST..LAST ranges and modules, between commas", purpose);
    // A part of the model is tried on the values that reach it in the model.
    return command.nodes("--within", options.within, help)->excludes("--input-sets");
}

void declareCheck(const CommandOptions& command, Options& options) {
    declareJudging(command, options);
    CLI::Option* artifact = command.artifact();
    CLI::Option* perNode = command.app().add_flag("--per-node", options.perNode, "Give each node's error");
    CLI::Option* within = declareWithin(command, options, "Check only these nodes")->excludes(artifact);
    declarePredicate(command, options.settings.predicate);
    command.release("Write the nodes for this torch, for --script (default: the model's)");
    for (const char* name : {"--predicate", "--script", "--match", "--for-torch"})
        command.app().get_option(name)->needs(within)->excludes(perNode);
}

void declareMinify(const CommandOptions& command, Options& options) {
    minifier::HuntSettings& settings = options.settings;
    command.path("-o,--output", "DIR", options.output, "Receives result.json and culprit-N/")->required();
    declareJudging(command, options);
    declarePredicate(command, settings.predicate);
    declareWithin(command, options, "Start from these nodes");
    command.nodes("--pin", options.pinned, "Keep these nodes in every candidate");
    command.app().add_flag("--all", settings.findsAll, "Go on until the rest of the model passes");
    command
        .text("--budget", "N|TIME",
              "Stop after N trials, or after a time such as 90s, 10m or 2h; give it twice for both",
              [&settings](const std::string& value) { readBudget(value, settings.budget); })
        ->trigger_on_parse();
    command.app().add_flag("--resume", settings.resumes, "Continue the unfinished hunt in DIR");
    command.count("--jobs", settings.jobs, "Trials at a time (default: by cores and free memory)");
    command.release("Write candidates and the repro for this torch (default: the judge's or the model's)");
    command.turnOff("--no-shrink", settings.shrinks, "Cut nodes only; leave shapes and values as they are");
    command.turnOff("--no-replay", settings.replays, "Do not run repro.py to confirm it");
    command.app().add_flag("--anonymize", settings.anonymizes,
                           "Give the repro synthetic weights, and none of your names or paths");
}

void declareSearch(const CommandOptions& command, Options& options) {
    minifier::HuntSettings& settings = options.settings;
    command.choice("--until", options.searchUntil,
                   {{"convert", Failure::Kind::Convert}, {"run", Failure::Kind::Run}},
                   "The last step whose failures count (default: convert)");
    command.execution();
    command.converter();
    command.python(kPythonForBoth);
    command.operators();
    CLI::Option* callback = command.app().add_flag_callback(
        "--callback", [&settings] { settings.predicate.kind = PredicateKind::Callback; },
        "Ask the caller about each candidate, and not a converter");
    for (const char* replaced : {"--until", "--converter", "--precision", "--option"})
        callback->excludes(replaced);
    command.release("Write the programs that the caller gets for this torch (default: the newest)");
}

void declareConverters(CLI::App& app, Options& options) {
    const CommandOptions list(*app.add_subcommand("converters", "List the converters, or install one"),
                              options);
    list.app()
        .group("COMMANDS")
        ->require_subcommand(0, 1)
        ->footer("Examples:\n  fxsleuth converters\n  fxsleuth converters --python .venv/bin/python\n"
                 "  fxsleuth converters install litert-torch\n  fxsleuth converters operators");
    list.python("Show what this Python has instead");
    list.app().add_flag("--json", options.json, "Print the result as JSON");
    CLI::App* install =
        list.app().add_subcommand("install", "Set converters up, each in an environment of its own");
    install->fallthrough()->footer("Examples:\n  fxsleuth converters install litert-torch\n"
                                   "  fxsleuth converters install executorch tico onnx");
    install->add_option("NAME", options.convertersToInstall, "The converters")->required();
    CLI::App* operators =
        list.app().add_subcommand("operators", "List the operators of the built-in converter");
    operators->fallthrough()->footer("Examples:\n  fxsleuth converters operators | grep conv");
    list.app().callback([&options, install, operators] {
        options.command = install->parsed()     ? installCommand
                          : operators->parsed() ? operatorsCommand
                                                : convertersCommand;
    });
}

struct Subcommand {
    const char* name;
    const char* purpose;
    void (*declare)(const CommandOptions&, Options&);
    int (*command)(const Options&);
    const char* examples;
};

constexpr std::array kSubcommands{
    Subcommand{"inspect", "Print the signature, operator counts and graph", declareInspect, inspectCommand,
               "  fxsleuth inspect model.pt2 | less"},
    Subcommand{"run", "Run the model on LibTorch and save its outputs", declareRun, runCommand,
               "  fxsleuth run model.pt2 -o out.npz\n"
               "  fxsleuth run model.pt2 --inputs in.npz -o out.npz"},
    Subcommand{"convert", "Convert the model", declareConvert, convertCommand,
               "  fxsleuth convert model.pt2 -o model.tflite\n"
               "  fxsleuth convert model.pt2 -o model.tflite --precision fp16 --stages stages"},
    Subcommand{"check", "Convert, run the artifact and compare it with LibTorch", declareCheck, checkCommand,
               "  fxsleuth check model.pt2 -c litert-torch\n"
               "  fxsleuth check model.pt2 -c all\n"
               "  fxsleuth check model.pt2 --within layer1,conv2d_7..add_3\n"
               "  fxsleuth check model.pt2 --artifact model.pte\n"
               "  fxsleuth check model.pt2 --precision fp16 --rtol 0.02 --json"},
    Subcommand{"minify", "Find the smallest failing subgraph and export it", declareMinify, minifyCommand,
               "  fxsleuth minify model.pt2 -o repro\n"
               "  fxsleuth minify model.pt2 -o repro --precision fp16 --predicate mismatch\n"
               "  fxsleuth minify model.pt2 -o repro -c litert-torch --all --budget 10m\n"
               "  fxsleuth minify model.pt2 -o repro -c litert-torch --predicate emits=TRANSPOSE\n"
               "  fxsleuth minify model.pt2 -o repro --within layer4 --pin conv2d_17\n"
               "  fxsleuth minify model.pt2 -o repro --script 'python my_test.py {}'\n\n"
               "Ctrl-C stops the search and exports the best result so far."},
    Subcommand{"search", "Stream culprits to another program, as JSON lines", declareSearch, searchCommand,
               "  fxsleuth search model.pt2 -c litert-torch --until run\n\n"
               "It waits for a reply to each line; docs/python.md describes both."},
};

/// The window's options have the same names as a command's, but the command might ignore them.
void refuseWindowOptions(const CLI::App& app, const CLI::App& command) {
    for (const CLI::Option* option : app.get_options()) {
        if (option->count() > 0) {
            throw CLI::ValidationError(fmt::format("{} comes before {}, but the command goes first",
                                                   option->get_name(), command.get_name()));
        }
    }
}

void refuseIgnoredOptions(const CLI::App& command, const minifier::PredicateSettings& predicate) {
    for (const std::string& name : optionsIgnoredBy(predicate.kind)) {
        if (command.count(name) > 0) {
            throw CLI::ValidationError(
                fmt::format("{} has no effect on the predicate {}", name, nameOf(predicate.kind)));
        }
    }
}

std::string describe(const CLI::ParseError& error, const CLI::App& app, const Options& options) {
    const std::vector<std::string> extras = app.remaining(true);
    if (dynamic_cast<const CLI::ExtrasError*>(&error) == nullptr || extras.empty())
        return error.what();
    // A mistyped command was taken for the file to open, and its arguments were left over.
    std::error_code ignored;
    if (app.get_subcommands().empty() && !options.file.empty() && !options.file.has_extension() &&
        !fs::exists(options.file, ignored))
        return fmt::format("{} is not a command", options.file.string());
    return fmt::format("unexpected argument {}", extras.front());
}

} // namespace

std::optional<Options> parseOptions(int argc, const char* const* argv) {
    Options options{.command = windowCommand};
    CLI::App app("Shows what an edge converter did to a PyTorch model, and finds the operators at fault.",
                 "fxsleuth");
    app.get_formatter()->enable_footer_formatting(false);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.footer(kOverview)->require_subcommand(0, 1);
    app.set_version_flag("--version", describeVersions, "Print the versions of fxsleuth and its libraries");
    declareWindow({app, options}, options);
    for (const Subcommand& entry : kSubcommands) {
        const CommandOptions command(*app.add_subcommand(entry.name, entry.purpose), options);
        command.app().group("COMMANDS")->footer(fmt::format("Examples:\n{}", entry.examples));
        command.app().callback([&] {
            options.command = entry.command;
            // The other converters trace a program, so they need inputs even to convert.
            const bool isBuiltin = options.settings.converter.isBuiltin();
            options.open.seedsInputs =
                entry.command != inspectCommand && (entry.command != convertCommand || !isBuiltin);
        });
        command.model();
        entry.declare(command, options);
    }
    declareConverters(app, options);

    try {
        app.parse(argc, argv);
        for (const CLI::App* command : app.get_subcommands()) {
            refuseWindowOptions(app, *command);
            refuseIgnoredOptions(*command, options.settings.predicate);
        }
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        const std::vector<CLI::App*> chosen = app.get_subcommands();
        throw Error("{}; see fxsleuth {}--help", describe(error, app, options),
                    chosen.empty() ? "" : chosen[0]->get_name() + " ");
    }
    ConverterSettings& converter = options.settings.converter;
    if (!options.artifact.empty() && converter.name != "all")
        converter = converterForArtifact(options.artifact, converter);
    const bool converts = options.command != inspectCommand && options.command != runCommand;
    options.open.takesAllMethods = converts && (takesSeveralMethods(converter.name) ||
                                                converter.name == "all" || !options.artifact.empty());
    return options;
}

} // namespace fxsleuth::cli
