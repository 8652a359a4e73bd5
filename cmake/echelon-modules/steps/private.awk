# Prints each __device__ or __constant__ variable that is not const and has internal linkage.

FNR == 1 { depth = hidden = commented = 0; statement = "" }

{
  line = $0
  if (commented && !sub(/^([^*]|\*+[^*\/])*\*+\//, "", line)) next
  commented = 0
  gsub(/"([^"\\]|\\.)*"|'([^'\\]|\\.)'|\/\*([^*]|\*+[^*\/])*\*+\//, " ", line)
  sub(/\/\/.*/, "", line)
  if (sub(/\/\*.*/, "", line)) commented = 1
  if (continued || line ~ /^[ \t]*#/) {
    continued = line ~ /\\\r?$/
    next
  }
  gsub(/(alignas|__align__)[ \t]*\([^()]*\)/, " ", line)

  while (match(line, /[;{}]/)) {
    end = substr(line, RSTART, 1)
    statement = " " statement " " substr(line, 1, RSTART - 1) " "
    line = substr(line, RSTART + 1)
    gsub(/[ \t\r]+/, " ", statement)
    declared = statement
    sub(/[=[].*/, " ", declared)
    if (declared ~ / __(device|constant|managed)__ / && (hidden || declared ~ / static /) &&
        declared !~ /\(| operator[^_A-Za-z0-9]| constexpr | __shared__ | const [^*]*$/) {
      sub(/ +$/, "", declared)
      print "  " FILENAME ":" FNR ":" declared
    }
    if (end == "{") {
      ++depth
      if (!hidden && statement ~ / namespace $/) hidden = depth
    } else if (end == "}" && depth-- == hidden) {
      hidden = 0
    }
    statement = ""
  }
  statement = statement " " line
}
