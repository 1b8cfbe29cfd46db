// Inlining and mem2reg give a branch of the llvm dialect an index to pass.
// prints: 5 7

memref.global @flags : memref<2xi1> = dense<[true, false]>

func.func private @choose(%i: index) -> index {
  %flags = memref.get_global @flags : memref<2xi1>
  %flag = memref.load %flags[%i] : memref<2xi1>
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %cell = memref.alloca() : memref<index>
  memref.store %c5, %cell[] : memref<index>
  llvm.cond_br %flag, ^done, ^change
^change:
  memref.store %c7, %cell[] : memref<index>
  llvm.br ^done
^done:
  %result = memref.load %cell[] : memref<index>
  return %result : index
}

func.func @main() {
  affine.for %i = 0 to 2 {
    %n = func.call @choose(%i) : (index) -> index
    vector.print %n : index
  }
  return
}
