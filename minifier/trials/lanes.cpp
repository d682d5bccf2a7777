#include "minifier/trials/lanes.h"

#include "core/process/scratch_space.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"
#include "minifier/repro/repro.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::chrono::milliseconds kPollInterval{20};

/// A judge may quote the file that it was given, whose path differs from trial to trial and can hold any
/// text.
void useExportedFileName(std::string& text, const Model& model) {
    const fs::path name = model.path().filename();
    text = replaceAll(text, fs::absolute(model.path()).string(),
                      name.has_extension() ? name.string() : std::string(kProgramFile));
    if (name.has_extension())
        text = replaceAll(text, name.string(), kProgramFile);
}

} // namespace

bool Lanes::Lane::isIdle() const {
    return !work.valid() || work.wait_for(Seconds::zero()) == std::future_status::ready;
}

Lanes::Lanes(PredicateFactory makePredicate, bool hasPattern)
    : m_makePredicate(std::move(makePredicate)), m_hasPattern(hasPattern) {
    m_lanes.push_back({.predicate = m_makePredicate()});
}

Lanes::~Lanes() {
    for (Lane& lane : m_lanes)
        lane.stop.request_stop();
    for (const Lane& lane : m_lanes) {
        if (lane.work.valid())
            lane.work.wait();
    }
}

Predicate& Lanes::first() {
    if (m_lanes[0].work.valid())
        m_lanes[0].work.wait();
    return *m_lanes[0].predicate;
}

void Lanes::widen(size_t count) {
    while (m_lanes.size() < count) {
        Lane& lane = m_lanes.emplace_back(Lane{.predicate = m_makePredicate()});
        // Only a converter has anything to start.
        if (lane.predicate->converter() == nullptr)
            continue;
        lane.work = std::async(std::launch::async, [predicate = lane.predicate.get(), stop = lane.stop] {
            predicate->versions({.stop = stop.get_token()});
            return Answer{};
        });
    }
}

size_t Lanes::idleCount() const {
    return std::ranges::count_if(m_lanes, &Lane::isIdle);
}

std::shared_future<Answer> Lanes::start(Model model, const Question& question, const Limits& limits) {
    while (idleCount() == 0)
        m_lanes[0].work.wait_for(kPollInterval);
    Lane& lane = *std::ranges::find_if(m_lanes, &Lane::isIdle);
    lane.stop = {};
    // The future keeps its function, which must not keep the model's file.
    lane.work = std::async(std::launch::async, [predicate = lane.predicate.get(), stop = lane.stop,
                                                given = std::move(model), question, limits,
                                                hasPattern = m_hasPattern]() mutable {
        const Model model = std::move(given);
        const std::stop_callback link(limits.stop, [&] { stop.request_stop(); });
        const auto start = std::chrono::steady_clock::now();
        Answer answer = unlessDiskFills(
            [&] { return predicate->test(model, question, {limits.timeout, stop.get_token()}); });
        answer.duration = std::chrono::steady_clock::now() - start;
        // Whatever stopped the hunt may have reached the judge too, whose answer then means nothing.
        throwIfCancelled(stop.get_token());
        requireScratchSpace();
        // A device's driver may say the same of a model that is too large for it.
        if (!(hasPattern && answer.failure && answer.isWanted))
            requireNoComplaintOfSpace("the " + predicate->judge(), answer.printed());
        useExportedFileName(answer.log, model);
        if (answer.failure) {
            useExportedFileName(answer.failure->message, model);
            useExportedFileName(answer.failure->log, model);
        }
        return answer;
    });
    return lane.work;
}

} // namespace fxsleuth::minifier
