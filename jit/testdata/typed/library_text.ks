def failure(f: func()): string try { f(); "no error" } catch e e;
def quoted(parts: [string]): string { var all: [string]; for part in parts { all = append(all, quote(part)) }; join(all, ",") };

println(quoted(split("a,b,,c,", ",")), quoted(split("", ",")), quoted(split("aé€", "")), quoted(split("a--b", "--")));
#=> "a","b","","c","" "" "a","é","€" "a","b"
println(quoted(fields(" a \t bc\n\r")), len(fields("  ")), quoted(lines("a\r\n\nb")), quoted(lines("a\n")), len(lines("")), quote(trim("\t a b \n")));
#=> "a","bc" 0 "a","","b" "a" 0 "a b"
println(find("chicken", "ken"), find("chicken", "x"), find("", ""), find("a", "ab"), contains("abc", "bc"), hasPrefix("abc", "ab"), hasSuffix("a", "ba"));
#=> 4 -1 0 -1 true true false
println(find(repeat("a", 5000) + "b", repeat("a", 100) + "b"), find(repeat("a", 5000), repeat("a", 100) + "b"));  #=> 4900 -1
println(replace("banana", "an", "o"), replace("ab", "", "-"), repeat("ab", 3), quote(repeat("", 5)), upper("aZ-é{"), lower("aZ-É["));
#=> booa -a-b- ababab "" AZ-é{ az-É[
println(quote(padLeft("é", 3)), quote(padRight("ab", 3)), padLeft("abc", -5), compare("a", "b") < 0, failure(def() { repeat("a", -1); }));
#=> "  é" "ab " abc true a string cannot be repeated -1 times
println(codePoints("aé€😀"), codePoints("\xff\xc0\x80\xed\xa0\x80\xe2\x82"), character(233) + character(0x1f600), codePoints(character(-1)));
#=> [97 233 8364 128512] [65533 65533 65533 65533 65533 65533 65533 65533] é😀 [65533]

println(fixed(pi, 3), fixed(2.5, 0), fixed(0.125, 2), fixed(-0.001, 1), fixed(1e22, 1), fixed(0.1, 25), fixed(-inf, 2), fixed(99.999, 2));
#=> 3.142 2 0.12 -0.0 10000000000000000000000.0 0.1000000000000000055511151 -inf 100.00
println(int("-9223372036854775808"), u64("18446744073709551615"), i8("+127"), u8("-0"), double("1.5e3"), double("-.5"), float("0.1"), double("-Inf"), double("1e-999"));
#=> -9223372036854775808 18446744073709551615 127 0 1500 -0.5 0.1 -inf 0
println(failure(def() { int("1.5"); }));     #=> cannot convert "1.5" to a number: it is not an integer
println(failure(def() { i8("128"); }));      #=> cannot convert "128" to a number: it is out of range
println(failure(def() { double("1e"); }));   #=> cannot convert "1e" to a number: it is malformed
println(failure(def() { float("1e39"); }));  #=> cannot convert "1e39" to a number: it is out of range
