#include "oncoloom/io/safetensors.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "io/gzip.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/output.hpp"

namespace oncoloom::io {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors data are little-endian");

constexpr std::string_view list_prefix = "list:";
constexpr std::size_t length_bytes = sizeof(std::uint64_t);

template <class T>
constexpr std::string_view dtype = std::is_same_v<T, float>    ? "F32"
                                   : std::is_same_v<T, double> ? "F64"
                                                               : "I32";

/// Covers the header, apart from the checksum's own entry, and the data.
std::string checksum(const json& header, std::string_view data) {
  return fmt::format("{:08x}", crc32_of(data, crc32_of(header.dump())));
}

[[noreturn]] void reject_damaged(const Source& source, std::string_view kind, std::string_view why) {
  throw InputError(fmt::format("{}: not an intact {}: {}", source.name(), kind, why),
                   "give the model.safetensors that training wrote under --dir");
}

template <class T>
bool read_array(const std::string& name, const json& entry, std::string_view data, Archive& archive) {
  if (entry.at("dtype").get<std::string>() != dtype<T>) return false;
  const auto [rows, cols] = entry.at("shape").get<std::pair<Index, Index>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
  if (begin > end || end > data.size() || (end - begin) / sizeof(T) != std::size_t{rows} * cols) return false;
  Matrix<T> values(rows, cols);
  std::memcpy(values.data(), data.data() + begin, values.size() * sizeof(T));
  archive.arrays.emplace(name, std::move(values));
  return true;
}

Archive decode(const Source& source, std::string_view kind, json header, std::string_view data) {
  json& metadata = header.at("__metadata__");
  if (const auto found = metadata.at("format").get<std::string>(); found != kind) {
    throw InputError(fmt::format("{}: expected an {}, found an {}", source.name(), kind, found));
  }
  Archive archive{.source = source.name()};
  for (const auto& [key, value] : metadata.items()) archive.texts[key] = value.get<std::string>();
  if (const Index found = archive.count("format_version"); found > format_version) {
    throw InputError(fmt::format("{}: format version {} is newer than this release's {}", source.name(),
                                 found, format_version),
                     "upgrade oncoloom");
  }
  metadata.erase("crc32");
  if (checksum(header, data) != archive.text("crc32")) reject_damaged(source, kind, "its checksum is wrong");
  archive.texts.erase("crc32");
  for (const auto& [key, value] : metadata.items()) {
    if (!key.starts_with(list_prefix)) continue;
    archive.lists[key.substr(list_prefix.size())] = json::parse(archive.text(key)).get<Names>();
    archive.texts.erase(key);
  }
  header.erase("__metadata__");
  for (const auto& [name, entry] : header.items()) {
    if (!read_array<float>(name, entry, data, archive) && !read_array<double>(name, entry, data, archive) &&
        !read_array<Index>(name, entry, data, archive)) {
      archive.reject(name);
    }
  }
  return archive;
}

}  // namespace

std::string_view version() { return ONCOLOOM_VERSION; }

void write_archive(const std::string& path, std::string_view kind, const Archive& archive) {
  json header;
  std::string data;
  const auto append_all = [&]<class T>(T) {
    for (const auto& [name, array] : archive.arrays) {
      const auto* values = std::get_if<Matrix<T>>(&array);
      if (values == nullptr) continue;
      const std::size_t begin = data.size();
      if (values->size() > 0) {
        data.append(reinterpret_cast<const char*>(values->data()), values->size() * sizeof(T));
      }
      header[name] = {{"dtype", dtype<T>},
                      {"shape", {values->rows(), values->cols()}},
                      {"data_offsets", {begin, data.size()}}};
    }
  };
  append_all(double{});  // widest first, so that every tensor is aligned
  append_all(float{});
  append_all(Index{});

  json& metadata = header["__metadata__"] = archive.texts;
  for (const auto& [name, list] : archive.lists) {
    metadata[std::string(list_prefix) + name] = json(list).dump();
  }
  metadata["format"] = kind;
  metadata["format_version"] = std::to_string(format_version);
  metadata["oncoloom_version"] = version();
  const std::string sum = checksum(header, data);
  metadata["crc32"] = sum;

  std::string text = header.dump();
  text.append((length_bytes - text.size() % length_bytes) % length_bytes, ' ');
  const std::uint64_t length = text.size();
  Output output(path);
  output.write({reinterpret_cast<const char*>(&length), length_bytes});
  output.write(text);
  output.write(data);
  output.commit();
}

Archive read_archive(const Source& source, std::string_view kind) {
  std::string bytes;
  ByteReader(source).for_each_chunk([&](std::string_view chunk) {
    if (bytes.empty() && (chunk.size() <= length_bytes || chunk[length_bytes] != '{')) {
      reject_damaged(source, kind, "it is not a safetensors file");
    }
    bytes += chunk;
  });
  if (bytes.empty()) reject_damaged(source, kind, "it is empty");
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_bytes);
  const std::string_view rest = std::string_view(bytes).substr(length_bytes);
  if (length > rest.size()) reject_damaged(source, kind, "it is truncated");
  try {
    return decode(source, kind, json::parse(rest.substr(0, length)), rest.substr(length));
  } catch (const json::exception&) {
    reject_damaged(source, kind, "its header is malformed");
  }
}

}  // namespace oncoloom::io
