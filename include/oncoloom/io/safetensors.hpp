#pragma once

#include <string>
#include <string_view>

#include "oncoloom/core/archive.hpp"
#include "oncoloom/io/source.hpp"

/// Archives as safetensors files. Arrays are two-dimensional tensors (F32, F64 or I32). Texts are
/// metadata entries, and a list is a JSON array in the entry "list:" + its name.
namespace oncoloom::io {

/// The newest layout of a model or run directory that this release reads, and the one it writes.
inline constexpr int format_version = 2;

/// The release of this library, as "major.minor.patch".
[[nodiscard]] std::string_view version();

/// `kind` says what the file is, such as "oncoloom-rinn model".
void write_archive(const std::string& path, std::string_view kind, const Archive& archive);

/// Throws InputError if the file is damaged, of another kind, or from a newer format.
[[nodiscard]] Archive read_archive(const Source& source, std::string_view kind);

}  // namespace oncoloom::io
