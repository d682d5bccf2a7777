#pragma once

#include "minifier/shrink/retype.h"
#include "minifier/shrink/workpiece.h"

namespace fxsleuth::minifier {

/// Vets edits of a workpiece's program on LibTorch, which costs no trial, and then judges their trials.
class Lab {
public:
    enum class Result { Fails, Passes, Unclear };

    explicit Lab(Workpiece& workpiece);

    const Program& program() const { return m_workpiece.program(); }
    const Failure& failure() const { return m_workpiece.failure(); }
    /// Whether the failure is about numbers, and not about their shape or getting any.
    bool isAboutNumbers() const;
    /// Whether the program is one method that LibTorch can run.
    bool canEdit();

    /// Empty if LibTorch rejects the program.
    std::optional<Recording> run(const Program& program);
    /// The program with the types that it now has. Empty if it is invalid or could fail for a new reason.
    std::optional<Program> vet(Program program);
    /// The same for a program that differs only in its data.
    bool acceptsData(const Program& program);
    /// The bytes that these have moved, with a fixed charge for each run.
    size_t effort() const { return m_effort; }

    /// Sets how many more trials may be made.
    void allow(int trials) { m_trialsLeft = trials; }
    bool hasTrials() const { return m_trialsLeft > 0; }
    Model store(Program program) const { return m_workpiece.store(std::move(program)); }
    /// One trial, or Unclear if none is left. With `keeps`, a candidate that fails becomes the workpiece's.
    Result test(const Model& candidate, std::string_view pass, bool keeps);
    /// Whether the trial shows the same failure, and a mismatch of the same kind and about as plainly.
    bool showsFault(const Trial& trial) const;

private:
    /// What a run may do only if that of the first program does.
    struct Oddities {
        bool writesInput = false;
        bool isNonFinite = false;
        bool isAllZero = false;
    };

    static Oddities odditiesOf(const Program& program, const Recording& recording);
    const std::optional<Oddities>& baseline();
    bool isOdd(const Program& program, const Recording& recording);

    Workpiece& m_workpiece;
    Model m_first;
    Failure m_firstFailure;
    bool m_hasRunFirst = false;
    std::optional<Oddities> m_baseline;
    size_t m_effort = 0;
    int m_trialsLeft = 0;
};

/// Offers all the items, and then the halves of each group that is refused, down to single items.
void offerInHalves(const std::vector<size_t>& items,
                   const std::function<bool(const std::vector<size_t>&)>& accepts);

/// 0 to count - 1.
std::vector<size_t> firstNumbers(size_t count);

} // namespace fxsleuth::minifier
