# Gives Doxygen a header as a user sees it: with no `detail` and no release namespace, and with its
# names in the group of its layer. Each line stays where it is, so that warnings point to it.

function layer() {
  if (FILENAME ~ /\/echelon\/(check|error|version)\.hpp$/) return "status"
  if (FILENAME ~ /\/echelon\/local_accessor/) return "hierarchy"
  match(FILENAME, /.*\/echelon\/[a-z]+/)
  name = substr(FILENAME, RSTART, RLENGTH)
  sub(/.*\//, "", name)
  return name
}

# An option's contract is its row in the table of options, from which docs/reference/options.md is made.
BEGIN {
  while ((getline row < "docs/reference/options.md") > 0) {
    if (row ~ /^<!-- [a-z]+_options -->$/) table = substr(row, 6, length(row) - 9)
    if (split(row, cells, / ?\| ?/) > 4) meaning[table, cells[2]] = cells[4]
  }
}
/^struct / { owner = $2 }
match($0, /[a-z_0-9]+ ?\{\};$/) {
  field = substr($0, RSTART)
  sub(/ ?\{.*/, "", field)
  if ((owner, "`" field "`") in meaning) $0 = $0 " ///< " meaning[owner, "`" field "`"] "."
}

/^namespace (echelon::)?ECHELON_DETAIL \{$/ { hidden = 1 }
hidden {
  if (/^}  \/\/ namespace (echelon::)?ECHELON_DETAIL$/) hidden = 0
  print ""
  next
}
/^(inline namespace|}  \/\/ namespace) ECHELON_RELEASE/ { print ""; next }

# Doxygen warns of every other name with no contract.
/^concept / && !described { $0 = $0 " ///< \\contract_missing" }
!/^template / { described = /^\/\/\// }

# What every level declares is described at hierarchy_level. The rest is for the compiler alone.
/^ +using (product_type|allowed_above|allowed_below|echelon_[a-z]+) =/ { print ""; next }
/operator=.* = default;$/ { print ""; next }
/^#define ECHELON_DESTINATION/, /chevrons/ { print ""; next }

{
  sub(/ECHELON_DESTINATION>/, "class To>")
  sub(/::inline ECHELON_RELEASE/, "")
  gsub(/detail::/, "")
}
/^namespace echelon(::jit)? \{$/ { $0 = $0 " /** \\addtogroup " layer() "_layer */ /** @{ */" }
/^}  \/\/ namespace echelon(::jit)?$/ { $0 = "/** @} */ " $0 }
/^#define ECHELON_(TRY|VERSION)/ { $0 = "/** \\ingroup status_layer */ " $0 }
{ print }
