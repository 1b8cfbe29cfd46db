// The blocks of a function whose signature cannot have buffers may still pass tensors.
// prints: 3 9
llvm.func @second(%changes: i1) -> i32 {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %old = arith.constant dense<[2, 3]> : tensor<2xi32>
  cf.cond_br %changes, ^change, ^read(%old : tensor<2xi32>)
^change:
  %new = tensor.insert %nine into %old[%one] : tensor<2xi32>
  cf.br ^read(%new : tensor<2xi32>)
^read(%either: tensor<2xi32>):
  %x = tensor.extract %either[%one] : tensor<2xi32>
  llvm.return %x : i32
}
func.func @main() {
  %false = arith.constant false
  %true = arith.constant true
  %a = llvm.call @second(%false) : (i1) -> i32
  %b = llvm.call @second(%true) : (i1) -> i32
  vector.print %a : i32
  vector.print %b : i32
  return
}
