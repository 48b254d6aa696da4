#include "io/fields.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "io/eight_bytes.hpp"

namespace oncoloom::io {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view field) {
  while (!field.empty() && (is_blank(field.front()) || field.starts_with(no_break_space))) {
    field.remove_prefix(is_blank(field.front()) ? 1 : no_break_space.size());
  }
  while (!field.empty() && (is_blank(field.back()) || field.ends_with(no_break_space))) {
    field.remove_suffix(is_blank(field.back()) ? 1 : no_break_space.size());
  }
  return field;
}

/// `line` is trimmed.
void split_at_blanks(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  const char* at = std::to_address(line.begin());
  const char* end = at + line.size();
  do {
    const char* start = at;
    while (at != end && !is_blank(*at)) ++at;
    fields.emplace_back(start, at);
    while (at != end && is_blank(*at)) ++at;
  } while (at != end);
  if (!line.contains(no_break_space)) return;
  for (auto& field : fields) field = trimmed(field);
}

/// Zero if there is no quote.
std::size_t past_last_quote(std::string_view line) {
  const void* last = line.empty() ? nullptr : memrchr(line.data(), '"', line.size());
  return last == nullptr ? 0 : static_cast<const char*>(last) - line.data() + 1;
}

}  // namespace

void Splitter::split_plain(std::string_view line, char separator, std::size_t first) {
  constexpr std::size_t step = 64;
  std::size_t count = first;
  const char* begin = line.data();
  const auto add_fields = [&](const char* text, std::uint64_t ends) {
    if (count + step > fields.size()) fields.resize(std::max(fields.size(), count + std::popcount(ends)));
    std::string_view* field = fields.data() + count;
    for (; ends != 0; ends &= ends - 1) {
      const char* end = text + std::countr_zero(ends);
      *field++ = {begin, end};
      begin = end + 1;
    }
    count = field - fields.data();
  };
  const std::size_t whole = line.size() / step * step;
  for (std::size_t at = 0; at < whole; at += step) {
    add_fields(line.data() + at, matches_in(line.data() + at, step, separator));
  }
  std::array<char, step> rest{};
  const std::size_t left = line.copy(rest.data(), step, whole);
  add_fields(line.data() + whole, matches_in(rest.data(), left, separator) | std::uint64_t{1} << left);
  fields.resize(count);
  if (line.contains(' ') || line.contains(no_break_space)) {
    for (auto& field : fields) field = trimmed(field);
  }
}

bool Splitter::closes(std::string_view line, char separator) {
  const std::size_t end = past_last_quote(line);
  return end == 0 || split(line.substr(0, end), separator);
}

bool Splitter::split(std::string_view line, char separator) {
  if (separator == whitespace) line = trimmed(line);
  const std::size_t plain_from = past_last_quote(line);
  if (plain_from == 0) {
    if (separator == whitespace) {
      split_at_blanks(line, fields);
    } else {
      split_plain(line, separator, 0);
    }
    return true;
  }
  const auto ends_field = [&](char c) { return separator == whitespace ? is_blank(c) : c == separator; };
  fields.clear();
  unquoted_.clear();
  unquoted_.reserve(line.size());  // so that it never moves under the fields
  bool closed = true;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at >= plain_from && separator != whitespace) {  // as after the quoted id of R's write.csv()
      const std::size_t start = unquoted_.size();
      split_plain(std::string_view(unquoted_ += line.substr(at)).substr(start), separator, fields.size());
      break;
    }
    while (at < line.size() && (line[at] == ' ' || (separator == whitespace && line[at] == '\t'))) ++at;
    const std::size_t start = unquoted_.size();
    if (at < line.size() && line[at] == '"') {
      closed = false;
      while (!closed && ++at < line.size()) {
        const bool is_quote = line[at] == '"';
        if (is_quote) ++at;  // to the second of a doubled quote, or past the closing one
        closed = is_quote && !line.substr(at).starts_with('"');
        if (!closed) unquoted_ += line[at];
      }
    }
    for (; at < line.size() && !ends_field(line[at]); ++at) unquoted_ += line[at];
    fields.push_back(trimmed(std::string_view(unquoted_).substr(start)));
  }
  return closed;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

bool is_summary_row(std::string_view id) {
  if (!id.empty() && id.back() >= '0' && id.back() <= '9') return false;  // which settles most ids
  return is_one_of(keyword(id), {"total", "totals", "grandtotal", "sum", "average"});
}

bool is_missing(std::string_view field) {
  if (field.empty() || field == "NA") return true;
  if (std::string_view("nN#<-.'[").find(field[0]) == std::string_view::npos) return false;
  return is_one_of(lower_case(field),
                   {"na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", ".", "--", "'--", "[not available]",
                    "[not applicable]", "[unknown]", "not reported", "[discrepancy]"});
}

double number_or_nan(std::string_view field, char decimal_mark) {
  if (field.size() == 1 && field[0] >= '0' && field[0] <= '9') return field[0] - '0';
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  const char* first = std::to_address(field.begin());
  const char* last = first + field.size();
  double value = 0;
  const auto result = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  if (result.ec == std::errc() && result.ptr == last && std::isfinite(value)) return value;
  if (is_one_of(field, {"TRUE", "True", "true"})) return 1;
  return is_one_of(field, {"FALSE", "False", "false"}) ? 0 : not_available;
}

bool names_samples(std::string_view name) {
  return is_one_of(keyword(name), {"sample", "samples", "sampleid", "samplename", "id", "iid", "patient",
                                   "patientid", "subject", "subjectid", "barcode", "tumorsamplebarcode",
                                   "bcrpatientbarcode", "submitterid", "cell", "cellline", "drug", "smiles"});
}

Index find_sample_column(const Names& header) {
  for (const std::string_view word : {"iid", "sample", "sampleid", "casesubmitterid", "casessubmitterid"}) {
    const Indices named = indices_where(header.size(), [&](Index i) { return keyword(header[i]) == word; });
    if (!named.empty()) return named.front();
  }
  const Indices named = indices_where(header.size(), [&](Index i) { return names_samples(header[i]); });
  return named.empty() ? absent : named.front();
}

bool names_features(std::string_view name) {
  return is_one_of(keyword(name),
                   {"gene",    "genes",      "geneid",       "genename",     "genesymbol",
                    "symbol",  "hugosymbol", "entrezgeneid", "ensemblid",    "ensemblgeneid",
                    "feature", "features",   "featureid",    "probe",        "probeid",
                    "idref",   "mirna",      "mirnaid",      "transcriptid", "hybridizationref"});
}

}  // namespace oncoloom::io
