#include "minifier/search/forecast.h"

#include <algorithm>
#include <deque>
#include <optional>

namespace fxsleuth::minifier {
namespace {

// Both answers may lead to the same question, so there can be more futures to look at than questions.
constexpr size_t kFuturesPerQuestion = 4;

struct Unanswered {
    NodeSet nodes;
};

/// Runs the search again, up to the first question that has no answer.
std::optional<NodeSet> nextQuestion(const SearchSpace& space, const SearchPlan& plan, const Answers& known,
                                    const Answers& assumed) try {
    Search(space, plan, [&](const NodeSet& nodes, std::string_view) {
        for (const Answers* answers : {&known, &assumed}) {
            if (const auto answer = answers->find(nodes); answer != answers->end())
                return answer->second;
        }
        throw Unanswered{nodes};
    }).run();
    return std::nullopt;
} catch (Unanswered& question) {
    return std::move(question.nodes);
}

} // namespace

std::vector<NodeSet> forecastQuestions(const SearchSpace& space, const SearchPlan& plan,
                                       const Answers& answers, const NodeSet& pending, size_t count) {
    std::deque<Answers> futures;
    const auto branch = [&](Answers assumed, const NodeSet& nodes) {
        // Most candidates pass.
        for (const bool fails : {false, true}) {
            assumed[nodes] = fails;
            futures.push_back(assumed);
        }
    };
    branch({}, pending);
    std::vector<NodeSet> questions;
    for (size_t left = count * kFuturesPerQuestion; left > 0 && !futures.empty() && questions.size() < count;
         --left) {
        if (const auto question = nextQuestion(space, plan, answers, futures.front())) {
            if (std::ranges::find(questions, *question) == questions.end())
                questions.push_back(*question);
            branch(futures.front(), *question);
        }
        futures.pop_front();
    }
    return questions;
}

} // namespace fxsleuth::minifier
