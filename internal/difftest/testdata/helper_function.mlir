// The conversion asks for a function in the dialects that it lowers, which -verify-each must allow.
// prints: 1 -3 9

func.func @main() {
  %base = arith.constant -3 : i8
  affine.for %i = 0 to 3 {
    %exponent = arith.index_cast %i : index to i8
    %power = math.ipowi %base, %exponent : i8
    vector.print %power : i8
  }
  return
}
