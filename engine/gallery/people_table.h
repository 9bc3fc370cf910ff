// Finds and adds a gallery's people by name.
#pragma once

#include <l1face/person.h>

#include <optional>
#include <vector>

#include "engine/storage/sqlite.h"

namespace l1face {

class PeopleTable {
 public:
  explicit PeopleTable(sqlite::Database& database) : database_(database) {}

  /// Those whose names differ from this canonical one at most in case, without their templates. Its very spelling comes
  /// first, and then the oldest.
  std::vector<Person> spellings(const std::string& name);
  std::optional<int64_t> id_of(const std::string& name);

  /// Returns the new person's id.
  int64_t add(const std::string& name, bool is_hidden = false);
  /// Returns false if it is someone's already.
  bool add_lasting_id(int64_t person, int64_t lasting_id, bool is_own);

 private:
  sqlite::Database& database_;
};

/// Throws if nobody may be given this canonical name, since strangers are labelled so.
void refuse_strangers_label(const std::string& name);
bool is_strangers_label(const std::string& name);

}  // namespace l1face
