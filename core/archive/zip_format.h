#pragma once

#include <cstdint>

/// Numbers from PKWARE's ZIP specification. We read and write ZIP ourselves because libzip neither tells
/// where an entry's data starts nor aligns it, and mapping weights needs both.
namespace fxsleuth::zip {

inline constexpr uint32_t kLocalHeader = 0x04034b50;
inline constexpr uint32_t kCentralHeader = 0x02014b50;
inline constexpr uint32_t kEndRecord = 0x06054b50;
inline constexpr uint32_t kEndRecord64 = 0x06064b50;
inline constexpr uint32_t kEndLocator64 = 0x07064b50;

inline constexpr unsigned kLocalHeaderSize = 30;
inline constexpr unsigned kEndRecordSize = 22;
inline constexpr unsigned kEndLocator64Size = 20;

inline constexpr uint16_t kStored = 0;
inline constexpr uint16_t kDeflated = 8;
inline constexpr uint16_t kEncryptedFlag = 1;
inline constexpr uint16_t kUtf8Flag = 1 << 11;

inline constexpr uint16_t kZip64Field = 1;
/// In a 32-bit field: the value is in the ZIP64 field.
inline constexpr uint32_t kSeeZip64 = 0xffffffff;

} // namespace fxsleuth::zip
