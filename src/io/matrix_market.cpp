#include "io/matrix_market.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

constexpr std::string_view banner = "%%MatrixMarket";

/// GEO puts a prefix before the usual names, so "matrix.mtx" is replaced within the file's own.
Names names_beside(const Source& source, std::initializer_list<std::string_view> stems) {
  const std::size_t at = source.name().rfind("matrix.mtx");
  const std::string prefix = at != std::string::npos
                                 ? source.name().substr(0, at)
                                 : std::filesystem::path(source.name()).remove_filename().string();
  for (const std::string_view stem : stems) {
    for (const std::string_view suffix : {".tsv.gz", ".tsv"}) {
      const std::string path = fmt::format("{}{}{}", prefix, stem, suffix);
      if (!std::filesystem::exists(path)) continue;
      Monitor silent;
      Records records(Source(path), Records::Layout::headerless, silent);
      UniqueIds ids;
      while (records.next()) ids.add(records.name(0), records);
      return ids.take();
    }
  }
  throw InputError(fmt::format("{}: a Matrix Market file has no names, and {}{}.tsv is not there",
                               source.name(), prefix, *stems.begin()));
}

bool next_entry(Records& records, bool has_value) {
  while (records.next()) {
    if (records.fields()[0].starts_with('%')) continue;
    records.require_fields(has_value ? 3 : 2, "a row, a column and a value");
    return true;
  }
  return false;
}

/// A field that counts from 1, and must lie between `least` and the number of `what`. The result is from 0.
Index position(const Records& records, std::size_t field, std::size_t least, std::size_t count,
               const char* what) {
  const auto number = static_cast<std::size_t>(records.whole_number(field));
  if (number < least || number > count)
    records.reject(field, fmt::format("a number to fit the {} {}", count, what));
  return static_cast<Index>(number - 1);
}

}  // namespace

bool is_matrix_market(const Source& source) {
  std::string start(banner.size(), '\0');
  ByteReader(source).read(start);
  return start == banner;
}

template <class T>
Table<T> read_matrix_market(const Source& source) {
  Monitor silent;
  Records records(source, Records::Layout::spaced, silent);
  records.next();
  records.require_fields(5, "the Matrix Market banner");
  const std::string field = keyword(records.fields()[3]);
  if (keyword(records.fields()[2]) != "coordinate") records.reject(2, "\"coordinate\"");
  if (field != "real" && field != "integer" && field != "pattern") {
    records.reject(3, "real, integer or pattern");
  }
  if (keyword(records.fields()[4]) != "general") records.reject(4, "\"general\"");

  Table<T> table{
      {source.name(), names_beside(source, {"barcodes"}), names_beside(source, {"features", "genes"})}};
  const bool has_values = field != "pattern";
  if (!next_entry(records, true)) throw InputError(source.name() + ": the file has no line of sizes");
  position(records, 0, table.features.size(), table.features.size(), "features");
  position(records, 1, table.samples.size(), table.samples.size(), "barcodes");
  std::int64_t left = records.whole_number(2);
  table.values = Matrix<T>(table.samples.size(), table.features.size());

  struct Entry {
    Index feature;
    Index sample;
    T value;
  };
  auto parts = records.in_parts([&](Records& part) {
    std::vector<Entry> entries;
    const Index value_field = 2;
    while (next_entry(part, has_values)) {
      Entry& entry = entries.emplace_back(Entry{position(part, 0, 1, table.features.size(), "features"),
                                                position(part, 1, 1, table.samples.size(), "barcodes"), 1});
      if (has_values) part.read_numbers({&value_field, 1}, &entry.value);
    }
    entries.shrink_to_fit();
    return entries;
  });
  for (auto& part : parts) {
    left -= std::ssize(part);
    for (const Entry& entry : std::exchange(part, {}))
      table.values(entry.sample, entry.feature) += entry.value;
  }
  if (left != 0) {
    throw InputError(source.name() + ": the number of entries is not the one promised",
                     "the file may be truncated");
  }
  return table;
}
template Table<float> read_matrix_market(const Source&);
template Table<double> read_matrix_market(const Source&);

}  // namespace oncoloom::io
