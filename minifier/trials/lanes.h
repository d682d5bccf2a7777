#pragma once

#include "minifier/predicates/predicate.h"

#include <future>

namespace fxsleuth::minifier {

/// Runs trials side by side, each on a predicate of its own. For one thread at a time.
class Lanes {
public:
    /// It starts with one lane. Throws what the factory does.
    explicit Lanes(PredicateFactory makePredicate);
    Lanes(const Lanes&) = delete;
    Lanes& operator=(const Lanes&) = delete;
    /// Stops the trials that are still running.
    ~Lanes();

    /// Waits until that lane is idle.
    Predicate& first();
    /// Adds lanes until there are so many. Each is busy until its predicate is ready.
    void widen(size_t count);
    size_t idleCount() const;

    /// Starts a trial on the first idle lane, or else waits for one.
    std::shared_future<Answer> start(Model model, const Question& question, const Limits& limits);

private:
    struct Lane {
        std::unique_ptr<Predicate> predicate;
        std::stop_source stop;
        std::shared_future<Answer> work;

        bool isIdle() const;
    };

    PredicateFactory m_makePredicate;
    std::vector<Lane> m_lanes;
};

} // namespace fxsleuth::minifier
