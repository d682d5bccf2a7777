#include "core/archive/pickle.h"

#include "core/archive/byte_reader.h"
#include "core/archive/pickle_opcodes.h"

#include <bit>
#include <unordered_map>

namespace fxsleuth::pickle {
namespace {

// A tensor takes about twenty objects, and the largest state dicts have some ten thousand tensors.
constexpr size_t kMaxObjects = 4'000'000;
// Calls copy their name and their arguments, which a pickle could otherwise repeat to fill the memory.
constexpr size_t kMaxNameSize = 512;
constexpr size_t kMaxCallArguments = 256;
constexpr size_t kMaxRank = 64;

bool isSameKey(const Datum& a, const Datum& b) {
    if (const auto* text = std::get_if<std::string>(&a))
        return std::holds_alternative<std::string>(b) && *text == std::get<std::string>(b);
    if (const auto* integer = std::get_if<int64_t>(&a))
        return std::holds_alternative<int64_t>(b) && *integer == std::get<int64_t>(b);
    return false;
}

const Object* findEntry(const Object& object, const Datum& key) {
    for (const auto& [entryKey, value] : object.entries) {
        if (isSameKey(entryKey->scalar, key))
            return value;
    }
    return nullptr;
}

/// The pickle stack machine, building records where Python would build objects.
class Machine {
public:
    Machine(std::string_view bytes, std::deque<Object>& objects) : m_reader(bytes), m_objects(objects) {}

    const Object* run() {
        for (auto opcode = m_reader.read<Opcode>(); opcode != Opcode::Stop;
             opcode = m_reader.read<Opcode>()) {
            if (!stepScalar(opcode) && !stepContainer(opcode) && !stepCall(opcode) && !stepStack(opcode))
                throw Error("a pickle has the opcode {:#04x}, which torch does not write",
                            static_cast<int>(opcode));
        }
        return pop();
    }

private:
    using Kind = Object::Kind;
    using Objects = std::vector<const Object*>;

    bool stepScalar(Opcode opcode) {
        switch (opcode) {
        case Opcode::None: return pushScalar({});
        case Opcode::True: return pushScalar(true);
        case Opcode::False: return pushScalar(false);
        case Opcode::BinInt: return pushScalar(int64_t{m_reader.read<int32_t>()});
        case Opcode::BinInt1: return pushScalar(int64_t{m_reader.read<uint8_t>()});
        case Opcode::BinInt2: return pushScalar(int64_t{m_reader.read<uint16_t>()});
        case Opcode::Long1: return pushLong(m_reader.take(m_reader.read<uint8_t>()));
        case Opcode::BinFloat:
            return pushScalar(std::bit_cast<double>(__builtin_bswap64(m_reader.read<uint64_t>())));
        case Opcode::ShortBinString:
        case Opcode::ShortBinBytes:
        case Opcode::ShortBinUnicode: return pushString<uint8_t>();
        case Opcode::BinString:
        case Opcode::BinBytes:
        case Opcode::BinUnicode: return pushString<uint32_t>();
        case Opcode::BinBytes8:
        case Opcode::BinUnicode8: return pushString<uint64_t>();
        default: return false;
        }
    }

    bool stepContainer(Opcode opcode) {
        switch (opcode) {
        case Opcode::EmptyTuple: return pushTuple({});
        case Opcode::Tuple1: return pushTuple(popLast(1));
        case Opcode::Tuple2: return pushTuple(popLast(2));
        case Opcode::Tuple3: return pushTuple(popLast(3));
        case Opcode::FrozenSet:
        case Opcode::Tuple: return pushTuple(popToMark());
        case Opcode::EmptySet:
        case Opcode::EmptyList: return push({.kind = Kind::List});
        case Opcode::EmptyDict: return push({.kind = Kind::Dict});
        case Opcode::Append: return append(popLast(1));
        case Opcode::AddItems:
        case Opcode::Appends: return append(popToMark());
        case Opcode::SetItem: return setItems(popLast(2));
        case Opcode::SetItems: return setItems(popToMark());
        default: return false;
        }
    }

    bool stepCall(Opcode opcode) {
        switch (opcode) {
        case Opcode::Global: {
            const std::string_view module = m_reader.takeLine();
            return pushGlobal(module, m_reader.takeLine());
        }
        case Opcode::StackGlobal: {
            const Objects parts = popLast(2);
            return pushGlobal(parts[0]->toString(), parts[1]->toString());
        }
        case Opcode::NewObjectWithKeywords: pop(); [[fallthrough]];
        case Opcode::NewObject:
        case Opcode::Reduce: {
            const Objects parts = popLast(2);
            return push({.kind = Kind::Call, .name = parts[0]->name, .items = argumentsOf(*parts[1])});
        }
        case Opcode::BinPersistentId: return push({.kind = Kind::PersistentId, .items = argumentsOf(*pop())});
        case Opcode::Build: {
            const Object* state = pop();
            top().state = state;
            return true;
        }
        default: return false;
        }
    }

    bool stepStack(Opcode opcode) {
        switch (opcode) {
        case Opcode::Protocol: m_reader.take(1); break;
        case Opcode::Frame: m_reader.take(8); break;
        case Opcode::Mark: m_marks.push_back(m_stack.size()); break;
        case Opcode::Pop: pop(); break;
        case Opcode::PopMark: popToMark(); break;
        case Opcode::BinPut: remember(m_reader.read<uint8_t>()); break;
        case Opcode::LongBinPut: remember(m_reader.read<uint32_t>()); break;
        case Opcode::Memoize: remember(m_memo.size()); break;
        case Opcode::BinGet: recall(m_reader.read<uint8_t>()); break;
        case Opcode::LongBinGet: recall(m_reader.read<uint32_t>()); break;
        default: return false;
        }
        return true;
    }

    bool push(Object object) {
        if (m_objects.size() == kMaxObjects)
            throw Error("a pickle has more than {} objects", kMaxObjects);
        m_stack.push_back(&m_objects.emplace_back(std::move(object)));
        return true;
    }
    bool pushScalar(Datum value) { return push({.scalar = std::move(value)}); }
    bool pushTuple(Objects items) { return push({.kind = Kind::Tuple, .items = std::move(items)}); }

    template <typename Length>
    bool pushString() {
        return pushScalar(std::string(m_reader.take(m_reader.read<Length>())));
    }

    bool pushLong(std::string_view bytes) {
        if (bytes.size() > sizeof(int64_t))
            return push({.kind = Kind::Call, .name = "builtins.int"});
        int64_t value = !bytes.empty() && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
        std::memcpy(&value, bytes.data(), bytes.size());
        return pushScalar(value);
    }

    bool pushGlobal(std::string_view module, std::string_view name) {
        if (module.size() + name.size() > kMaxNameSize)
            throw Error("a pickle has a name of more than {} characters", kMaxNameSize);
        return push({.kind = Kind::Global, .name = fmt::format("{}.{}", module, name)});
    }

    static const Objects& argumentsOf(const Object& tuple) {
        if (tuple.items.size() > kMaxCallArguments)
            throw Error("a pickle has a call with more than {} arguments", kMaxCallArguments);
        return tuple.items;
    }

    bool append(const Objects& items) {
        top().items.insert(top().items.end(), items.begin(), items.end());
        return true;
    }

    bool setItems(const Objects& items) {
        for (size_t i = 0; i + 1 < items.size(); i += 2)
            top().entries.emplace_back(items[i], items[i + 1]);
        return true;
    }

    void remember(size_t slot) { m_memo[slot] = &top(); }

    void recall(size_t slot) {
        const auto found = m_memo.find(slot);
        if (found == m_memo.end())
            throw Error("a pickle refers to an object that it never made");
        m_stack.push_back(found->second);
    }

    void requireDepth(size_t count) const {
        if (m_stack.size() < count)
            throw Error("a pickle takes more from its stack than it put there");
    }

    Object& top() {
        requireDepth(1);
        return *m_stack.back();
    }
    const Object* pop() { return popLast(1).front(); }

    Objects popLast(size_t count) {
        requireDepth(count);
        Objects popped(m_stack.end() - count, m_stack.end());
        m_stack.resize(m_stack.size() - count);
        return popped;
    }

    Objects popToMark() {
        if (m_marks.empty())
            throw Error("a pickle ends a group that it never began");
        const size_t mark = m_marks.back();
        m_marks.pop_back();
        requireDepth(mark);
        return popLast(m_stack.size() - mark);
    }

    ByteReader m_reader;
    std::deque<Object>& m_objects;
    std::vector<Object*> m_stack;
    std::vector<size_t> m_marks;
    std::unordered_map<size_t, Object*> m_memo;
};

} // namespace

const Object* Object::find(const Datum& key) const {
    const Object* found = findEntry(*this, key);
    if (found != nullptr || state == nullptr)
        return found;
    // A class with slots saves the pair (attributes, slots).
    return findEntry(state->kind == Kind::Tuple && state->items.size() == 2 ? state->at(1) : *state, key);
}

const Object& Object::at(size_t index) const {
    if (index >= items.size())
        throw Error("a pickled record has {} parts, which is too few", items.size());
    return *items[index];
}

int64_t Object::toInt() const {
    if (const auto* integer = std::get_if<int64_t>(&scalar))
        return *integer;
    throw Error("a pickle has something else where an integer belongs");
}

const std::string& Object::toString() const {
    if (const auto* text = std::get_if<std::string>(&scalar))
        return *text;
    throw Error("a pickle has something else where a string belongs");
}

Shape Object::toInts() const {
    if (items.size() > kMaxRank)
        throw Error("a saved tensor has more than {} axes", kMaxRank);
    Shape integers;
    for (const Object* item : items)
        integers.push_back(item->toInt());
    return integers;
}

Document::Document(std::string_view bytes) : m_root(Machine(bytes, m_objects).run()) {}

} // namespace fxsleuth::pickle
