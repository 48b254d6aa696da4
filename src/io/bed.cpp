#include "io/bed.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

/// IIDs, or "FID IID" where those alone repeat.
Names read_fam(const Source& source, Monitor& monitor) {
  const auto for_each_row = [&](const auto& use) {
    Records records(source, Records::Layout::spaced, monitor);
    while (records.next()) {
      records.require_fields(2, "a family id and a sample id");
      use(records);
    }
  };
  Names ids;
  for_each_row([&](const Records& row) { ids.push_back(row.name(1)); });
  if (NameIndex(ids).find(ids) == all_indices(ids.size())) return ids;
  UniqueIds with_family;
  for_each_row([&](const Records& row) { with_family.add(row.name(0) + " " + row.name(1), row); });
  return with_family.take();
}

Variants read_bim(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::spaced, monitor);
  Variants variants;
  while (records.next()) {
    records.require_fields(6, "chromosome, id, distance, position and two alleles");
    const auto fields = records.fields();
    const std::int64_t position = records.whole_number(3);
    const std::string id = fields[1] == "."
                               ? fmt::format("{}:{}:{}:{}", fields[0], position, fields[5], fields[4])
                               : records.name(1);
    variants.add({records.name(0), position, id, records.text(5), records.text(4)});
  }
  return variants;
}

}  // namespace

void append_bed_row(std::span<const BedCode> codes, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + bed_row_bytes(codes.size()));
  char* row = &bytes[start];
  const std::size_t whole = codes.size() / 4;
  for (std::size_t i = 0; i < whole; ++i) {
    std::uint32_t four = 0;
    std::memcpy(&four, &codes[4 * i], sizeof four);
    row[i] = static_cast<char>(four | four >> 6 | four >> 12 | four >> 18);
  }
  for (std::size_t i = 4 * whole; i < codes.size(); ++i) {
    row[whole] = static_cast<char>(row[whole] | static_cast<int>(codes[i]) << (2 * (i % 4)));
  }
}

void BedWriter::add(const Variant& variant, std::span<const BedCode> codes) {
  append_bed_row(codes, bytes_);
  add(variant, std::string_view());
}

void BedWriter::add(const Variant& variant, std::string_view row) {
  variants_.add(variant);
  write(row);
}

void BedWriter::add(Variants variants, std::string_view rows) {
  variants_.append(std::move(variants));
  write(rows);
}

void BedWriter::write(std::string_view rows) {
  bytes_ += rows;
  if (bytes_.size() < std::size_t{1} << 20) return;
  file_.append(bytes_);
  bytes_.clear();
}

Bed BedWriter::finish(Names samples) {
  file_.append(bytes_);
  return {std::move(samples), std::move(variants_), open_for_reading(file_.path())};
}

std::unique_ptr<Descriptor> open_for_reading(const std::string& path) {
  auto file = std::make_unique<Descriptor>(open(path.c_str(), O_RDONLY));
  if (file->number() < 0) throw InputError(fmt::format("{}: cannot read: {}", path, system_message()));
  return file;
}

void read_exactly(const Descriptor& file, std::size_t offset, void* to, std::size_t count,
                  const std::string& source) {
  if (pread(file.number(), to, count, static_cast<off_t>(offset)) != static_cast<ssize_t>(count)) {
    throw InputError(source + ": cannot read: the file changed or its disk failed");
  }
}

Names files_beside(const Source& source) {
  std::string start(bed_magic.size(), '\0');
  start.resize(ByteReader(source).read(start));
  if (start != bed_magic) return {};
  const std::string& name = source.name();
  if (!name.ends_with(".bed") && !name.ends_with(".bed.gz")) {
    throw InputError(
        name + ": a PLINK bed needs its .bim and .fam, which are found by name",
        "give the path of PREFIX.bed or PREFIX.bed.gz, with PREFIX.bim and PREFIX.fam beside it");
  }
  const auto beside = [&](const char* extension) {
    const std::string path = name.substr(0, name.rfind(".bed")) + extension;
    std::error_code unreadable;
    const bool zipped =
        !std::filesystem::exists(path, unreadable) && std::filesystem::exists(path + ".gz", unreadable);
    return zipped ? path + ".gz" : path;
  };
  return {beside(".fam"), beside(".bim")};
}

Bed open_bed(const Source& source, Monitor& monitor) {
  const Names beside = files_beside(source);
  Bed bed{read_fam(Source(beside[0]), monitor), read_bim(Source(beside[1]), monitor)};
  if (ByteReader bytes(source); bytes.compressed()) {
    const ScratchFile plain;
    bytes.for_each_chunk([&](std::string_view chunk) { plain.append(chunk); });
    bed.file = open_for_reading(plain.path());
  } else {
    bed.file = open_for_reading(source.path());
  }
  const auto size = static_cast<std::size_t>(lseek(bed.file->number(), 0, SEEK_END));
  if (const std::size_t expected = bed_magic.size() + bed.variants.size() * bed_row_bytes(bed.samples.size());
      size != expected) {
    throw InputError(fmt::format("{}: expected {} bytes for {} variants and {} samples, found {}",
                                 source.name(), expected, bed.variants.size(), bed.samples.size(), size),
                     "the bed is truncated, or the .bim and .fam belong to another");
  }
  return bed;
}

}  // namespace oncoloom::io
