def id[T](x: T): T x;
global zero: int = 0;
zero = id(zero);
def failure(f: func()): string try { f(); "no error" } catch e e;

println(7 / 2, 7 % 2, int(7) / 2, int(-7) / 2, int(-7) % 2, 1 << 10);   #=> 3.5 1 3 -3 -1 1024
println(id(i8(127)) + 1, id(u8(0)) - 1, -id(int(-9223372036854775808)));  #=> -128 255 -9223372036854775808
println(int(-9223372036854775808) / (zero - 1), (zero + 5) % (zero - 1)); #=> -9223372036854775808 0
println(u64(18446744073709551615) / 3, 0xff & 0x0f, 1_000_000, ^5, 'a');  #=> 6148914691236517205 15 1000000 -6 97
println((zero + 1) << 64, (zero - 8) >> 70, u8(200) >> 1, i8(-128) >> u8(3), (zero + 1) << (zero - 1)); #=> 0 -1 100 -16 0
println(int(3.99), int(-3.99), u8(255.9), double(u64(1) << 63), float(0.1), double(float(0.1)));
#=> 3 -3 255 9223372036854776000 0.1 0.10000000149011612
println(0.1 + 0.2, 1e21, 1e20, 1e-4, 1e-5, 5e-324, 1.7976931348623157e308, -0.0, inf, -inf, nan, 2.2250738585072014e-308);
#=> 0.30000000000000004 1e+21 100000000000000000000 0.0001 1e-05 5e-324 1.7976931348623157e+308 -0 inf -inf nan 2.2250738585072014e-308
println(nan < 1, nan > 1, nan <= 1, nan == nan, nan != nan, float(nan) < 1); #=> true false false false true false
println((1 < 2) + (2 < 3), true && !false, false || 0, true == true, true ^ true); #=> 2 true false true false
println(min(3, 1, 2), max(int(3), 9), abs(int(-4)), sqrt(float(2)), popcount(255), isNaN(nan), select(true, 1, 2));
#=> 1 9 4 1.4142135 8 true 1
println(failure(def() { 1 / zero; }));         #=> division by zero
println(failure(def() { int(id(1e19)); }));    #=> cannot convert 10000000000000000000 to int
println(failure(def() { u8(-1.5); }));         #=> cannot convert -1.5 to u8
println(failure(def() { i32(nan); }));         #=> cannot convert nan to i32
println(i32(-2147483648.9), u32(-0.9), u8(id(int(300))), u64(id(i8(-1))));  #=> -2147483648 0 44 18446744073709551615
var b = 1 < 2 in { b = 5; println(b) };        #=> 5
var b = 1 < 2 in println(b);                   #=> true
