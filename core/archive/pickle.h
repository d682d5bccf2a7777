#pragma once

#include "core/tensor/tensor.h"

#include <deque>

namespace fxsleuth::pickle {

/// What a pickle describes. Nothing is imported or called: a call is kept as a record of what it would be.
/// Objects can refer to each other in cycles.
struct Object {
    enum class Kind { Scalar, Tuple, List, Dict, Global, Call, PersistentId };

    Kind kind = Kind::Scalar;
    Datum scalar;
    /// For a Global or a Call: "torch._utils._rebuild_tensor_v2".
    std::string name;
    /// The elements of a tuple or a list, a call's arguments, or the parts of a persistent id.
    std::vector<const Object*> items;
    /// The items of a dict, or those set on a call's result.
    std::vector<std::pair<const Object*, const Object*>> entries;
    /// What a call's result was given as its attributes.
    const Object* state = nullptr;

    /// The entry, or else the attribute, with this key; null if there is none.
    const Object* find(const Datum& key) const;

    // Each throws Error if the object is something else.
    const Object& at(size_t index) const;
    int64_t toInt() const;
    const std::string& toString() const;
    Shape toInts() const;
};

/// Owns the objects of one pickle.
class Document {
public:
    /// Throws Error.
    explicit Document(std::string_view bytes);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const Object& root() const { return *m_root; }

private:
    std::deque<Object> m_objects;
    const Object* m_root = nullptr;
};

} // namespace fxsleuth::pickle
