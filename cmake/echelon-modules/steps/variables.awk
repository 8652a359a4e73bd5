# Reads LLVM IR, and prints each global or constant variable that has internal linkage and is not
# const, unless it is a function's or the toolkit's.

function field(node, name) {
  if (!match(nodes[node], "[( ]" name ": (\"[^\"]*\"|[^,)]*)")) return ""
  text = substr(nodes[node], RSTART + length(name) + 3, RLENGTH - length(name) - 3)
  gsub(/"/, "", text)
  return text
}

/^@.* internal .*addrspace\([14]\) .* !dbg / && !/^@_ZZ/ { found[++count] = $NF }
/^![0-9]/ { nodes[$1] = $0 }

END {
  split(ENVIRON["ECHELON_TOOLKIT_FOLDERS"], folders, "\n")
  for (at = 1; at <= count; ++at) {
    variable = field(found[at], "var")
    type = field(variable, "type")
    while (field(type, "tag") ~ /array|typedef|volatile|alias/) type = field(type, "baseType")
    file = field(field(variable, "file"), "filename")
    if (file !~ /^\//) file = field(field(variable, "file"), "directory") "/" file
    is_own = field(type, "tag") !~ /const|reference/
    for (each in folders) if (index(file, folders[each] "/") == 1) is_own = 0
    if (is_own) print "  " file ":" field(variable, "line") ": " field(variable, "name")
  }
}
