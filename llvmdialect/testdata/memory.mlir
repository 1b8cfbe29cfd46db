// What ksc lowers in its own way. Main gives 231: the digits stored at [0, 2], [1, 0] and [0, 1].
func.func private @digit(%m: memref<2x3xindex>, %i: index, %j: index) -> index attributes {CConv = #llvm.cconv<tailcc>, no_inline} {
  %0 = memref.load %m[%i, %j] : memref<2x3xindex>
  return %0 : index
^dead(%unused: index):
  return %unused : index
}

func.func @main() -> i64 attributes {llvm.linkage = #llvm.linkage<weak>} {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : index
  %10 = arith.constant 10 : index
  %m = memref.alloca() {alignment = 32 : i64} : memref<2x3xindex>
  %cell = memref.alloca() : memref<memref<2x3xindex>>
  memref.store %m, %cell[] : memref<memref<2x3xindex>>
  memref.store %1, %m[%0, %1] : memref<2x3xindex>
  memref.store %2, %m[%0, %2] : memref<2x3xindex>
  memref.store %3, %m[%1, %0] : memref<2x3xindex>
  %loaded = memref.load %cell[] : memref<memref<2x3xindex>>
  cf.br ^read(%loaded : memref<2x3xindex>)
^read(%same: memref<2x3xindex>):
  %a = call @digit(%same, %0, %2) {CConv = #llvm.cconv<tailcc>} : (memref<2x3xindex>, index, index) -> index
  %b = call @digit(%same, %1, %0) {CConv = #llvm.cconv<tailcc>, note} : (memref<2x3xindex>, index, index) -> index
  %c = memref.load %same[%0, %1] : memref<2x3xindex>
  %a0 = arith.muli %a, %10 : index
  %ab = arith.addi %a0, %b : index
  %ab0 = arith.muli %ab, %10 : index
  %abc = arith.addi %ab0, %c : index
  %result = arith.index_cast %abc : index to i64
  return %result : i64
}
