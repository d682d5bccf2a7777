#pragma once

#include "minifier/predicates/predicate.h"

#include <future>

namespace fxsleuth::minifier {

/// Runs trials side by side, each on a predicate of its own. For one thread at a time.
class Lanes {
public:
    /// It starts with one lane. `hasPattern` says that --match decides which failures are wanted. Throws what
    /// the factory does.
    Lanes(PredicateFactory makePredicate, bool hasPattern);
    Lanes(const Lanes&) = delete;
    Lanes& operator=(const Lanes&) = delete;
    /// Stops the trials that are still running.
    ~Lanes();

    /// Waits until that lane is idle.
    Predicate& first();
    /// Adds lanes until there are so many. Each is busy until its predicate is ready.
    void widen(size_t count);
    size_t idleCount() const;

    /// Starts a trial on the first idle lane, or else waits for one. A trial that a full disk may have swayed
    /// ends in FullDisk.
    std::shared_future<Answer> start(Model model, const Question& question, const Limits& limits);

private:
    struct Lane {
        std::unique_ptr<Predicate> predicate;
        std::stop_source stop;
        std::shared_future<Answer> work;

        bool isIdle() const;
    };

    PredicateFactory m_makePredicate;
    bool m_hasPattern;
    std::vector<Lane> m_lanes;
};

} // namespace fxsleuth::minifier
