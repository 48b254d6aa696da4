#include "io/matrix_market.hpp"

#include <fmt/format.h>

#include <filesystem>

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
  table.values = Matrix<T>(table.samples.size(), table.features.size());
  std::int64_t left = -1;  // entries still to come, once the sizes are read
  bool sized = false;
  while (records.next()) {
    if (records.fields()[0].starts_with('%')) continue;
    records.require_fields(sized && field == "pattern" ? 2 : 3, "a row, a column and a value");
    const std::int64_t feature = records.whole_number(0);
    const std::int64_t sample = records.whole_number(1);
    const std::int64_t features = std::ssize(table.features);
    const std::int64_t samples = std::ssize(table.samples);
    if (sized ? feature < 1 || feature > features : feature != features) {
      records.reject(0, fmt::format("a number to fit the {} features", features));
    }
    if (sized ? sample < 1 || sample > samples : sample != samples) {
      records.reject(1, fmt::format("a number to fit the {} barcodes", samples));
    }
    left = sized ? left - 1 : records.whole_number(2);
    if (sized) {
      table.values(sample - 1, feature - 1) += field == "pattern" ? 1 : static_cast<T>(records.number(2));
    }
    sized = true;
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
