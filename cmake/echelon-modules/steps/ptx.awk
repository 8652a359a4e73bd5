# Reads an object's symbols, the PTX of its first compile and that of any second one, and prints of the
# `last` of those
#
#   missing SYMBOL        for what only a copy from the modules can supply
#   LINKAGE SPACE SYMBOL  for what the file's own code reaches, and may belong to a module

# The host registers a kernel for each stub, whose name has one word with 15 more letters.
part == "symbols" {
  if (match($3, /__device_stub__/)) {
    head = substr($3, 1, RSTART - 1)
    tail = substr($3, RSTART + RLENGTH)
    # The word before may end in digits too, so try lengths of two digits and of three.
    for (digits = 2; digits <= 3; ++digits) {
      cut = length(head) - digits
      if (head == "") stub_of[tail] = $3
      else stub_of[substr(head, 1, cut) (substr(head, cut + 1) - 15) tail] = $3
    }
    unmatched[$3] = 1
  }
  next
}

{ sub(/\/\/.*/, "") }

/^[ \t]*\.section/ { current = "" }

/^\.(visible|weak|extern|func|entry|global|const)[ \t]/ {
  line = $0
  sub(/\(\.param[^)]*\)/, "", line)
  count = split(line, words, /[][ \t(;=]+/)
  for (i = 1; i < count && words[i] ~ /^[.0-9]/; ++i) continue
  current = words[i]
  linkage = $1 ~ /visible|weak|extern/ ? substr($1, 2) : "internal"
  kinds[part, current] = linkage " " substr(linkage == "internal" ? $1 : $2, 2)
  if (part == "first" && linkage != "extern") own[current] = 1
}

current != "" {
  count = split($0, words, /[^_$A-Za-z0-9]+/)
  for (i = 1; i <= count; ++i) {
    if ((part, words[i]) in kinds) uses[part, current] = uses[part, current] " " words[i]
  }
}

function reach(symbol) {
  if (!(symbol in reached)) queue[reached[symbol] = ++queued] = symbol
}

END {
  for (key in kinds) {
    split(key, pair, SUBSEP)
    if (pair[1] != last) continue
    name = pair[2]
    sub(/__(intern|static)__.*/, "", name)
    if (kinds[key] ~ / entry/ && (name in stub_of)) {
      delete unmatched[stub_of[name]]
      reach(pair[2])
    } else if ((pair[2] in own) && kinds[key] ~ / (entry|func)/) {
      reach(pair[2])
    }
  }
  if (last == "first") for (stub in unmatched) print "missing", stub

  for (done = 1; done <= queued; ++done) {
    symbol = queue[done]
    count = split(uses[last, symbol], words, " ")
    for (i = 1; i <= count; ++i) reach(words[i])

    kind = kinds[last, symbol]
    attached = symbol ~ /^_Z.*W[0-9]/
    if (kind ~ / shared/) continue
    if (kind ~ /^extern/) {
      if (attached && !linked) print (last == "first" ? "missing" : kind), symbol
    } else if (kind ~ / (global|const)/ && symbol !~ /^_ZT|\$/ && (attached || !(symbol in own))) {
      print kind, symbol
    }
  }
}
