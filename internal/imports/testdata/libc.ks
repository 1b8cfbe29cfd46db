import "libc.so.6";

println(div(17, 5), ldiv(-7, 2).rem, abs(-2.5), strlen("four"));  #=> {3 2} -1 2.5 4
{
  var when: time_t = 86400 * 365, parts: tm;
  gmtime_r(&when, &parts);
  println(parts.tm_year + 1900, parts.tm_yday, parts.tm_zone, gmtime_r(&when, &tm{}).tm_wday)
};  #=> 1971 0 GMT 5
{
  var text = zeros[u8](32);
  var size = snprintf(text, len(text), "%d %s %.2f %ld", 42, "and", 2.0, 1 << 40);
  println(string(text[..size]))
};  #=> 42 and 2.00 1099511627776
{
  var xs = [i32]{3, 1, 2, -5}, comparisons: int = 0;
  qsort(xs, len(xs), 4, def(a: *i32, b: *i32) { comparisons += 1; *a - *b });
  println(xs, comparisons > 2)
};  #=> [-5 1 2 3] true
{ var rest: *u8; println(strtol("12abc", &rest, 10), textAt(rest)) };  #=> 12 abc
{ var cells = elements(cast[int](calloc(3, 8)), 3); cells[1] = 4; println(cells); free(cells) };  #=> [0 4 0]
