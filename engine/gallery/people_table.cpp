#include "engine/gallery/people_table.h"

#include <fmt/format.h>

#include "engine/gallery/folded_text.h"

namespace l1face {

std::vector<Person> PeopleTable::spellings(const std::string& name) {
  return database_.prepared("SELECT id, name FROM people WHERE caseless = ? ORDER BY name <> ?, id")
      .with(caseless(name), name)
      .collect([](const sqlite::Statement& row) { return Person{row.integer(0), std::string(row.text(1))}; });
}

std::optional<int64_t> PeopleTable::id_of(const std::string& name) {
  const std::vector<Person> found = spellings(name);
  return found.empty() ? std::nullopt : std::optional(found.front().id);
}

int64_t PeopleTable::add(const std::string& name, bool is_hidden) {
  database_.prepared("INSERT INTO people VALUES (NULL, ?, ?, ?)").with(name, caseless(name), int64_t{is_hidden}).run();
  return database_.last_id();
}

bool PeopleTable::add_lasting_id(int64_t person, int64_t lasting_id, bool is_own) {
  database_.prepared("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)").with(lasting_id, person, int64_t{is_own}).run();
  return database_.changes() != 0;
}

bool is_strangers_label(const std::string& name) {
  constexpr std::string_view kStart = "unknown ";
  const std::string plain = caseless(name);
  return plain.starts_with(kStart) && plain.find_first_not_of("0123456789", kStart.size()) == std::string::npos;
}

void refuse_strangers_label(const std::string& name) {
  if (is_strangers_label(name))
    throw Error(Errc::invalid_argument,
                fmt::format("a person's name cannot be \"{}\", which is a stranger's label", name));
}

}  // namespace l1face
