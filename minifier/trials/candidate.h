#pragma once

#include "core/model/model.h"

namespace fxsleuth::minifier {

/// A program to try, which is written only if it has to be.
class Candidate {
public:
    /// Within one hunt, equal keys mean equal programs.
    Candidate(std::string key, size_t size, std::function<Model()> make)
        : m_key(std::move(key)), m_size(size), m_make(std::move(make)) {}
    /// One that is already written, known by its contents.
    explicit Candidate(const Model& model);

    const std::string& key() const { return m_key; }
    size_t size() const { return m_size; }
    /// Throws CutError if there can be no such program, or another Error.
    const Model& model() const;

private:
    std::string m_key;
    size_t m_size = 0;
    std::function<Model()> m_make;
    mutable std::optional<Model> m_model;
};

} // namespace fxsleuth::minifier
