// Attributes, aliases, locations and modules.
!number = f64
!signature = (!number) -> !number
#list = [1, 2 : i32, 1.5, 1.5 : f32, 0x7FF8000000000000 : f64, true, unit, "s", @f, i1, [], {}]
#early = loc("early.ks":1:2)

module @outer attributes {
  test.list = #list,
  test.text = "tab\t newline\n quote\" slash\\ bytes\00\fF é",
  "test.not a word" = {b = 1, a = {c}, "0" = -1 : index},
  test.arrays = [array<i32>, array<i64: -1, 2>, array<i1: true, false>, array<i8: -128, 127>],
  test.symbols = [@plain, @"two words", @a.b$c],
  test.types = [!signature, memref<?x3x!number>, () -> ()],
  test.flags = [#arith.overflow<nsw, nuw>, #arith.fastmath<none>]
} {
  %0 = arith.addi %1, %1 : i32
  %1 = unrealized_conversion_cast to i32
  %2 = arith.constant 1.0 : f32
  module {
  }
  module @inner attributes {sym_visibility = "private"} {
    func.func private @f()
  }
  func.func @f(%x: !number loc("a.ks":1:1)) -> !number {
    %a = call @f(%x) : !signature loc(#late)
    %b = arith.constant 2.0 : f32 loc(callsite(#early at callsite("b.ks":3:4 at "c.ks":5:6)))
    %c = "arith.addf"(%x, %a) {fastmath = #arith.fastmath<nnan>} : (f64, f64) -> f64 loc(unknown)
    return %c : !number loc(#early)
  } loc("a.ks":7:8)
}
#late = loc("late.ks":9:10)
