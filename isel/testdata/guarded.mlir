// None of these returns.

llvm.func @recurse(%n: i64) {
  llvm.call @recurse(%n) : (i64) -> ()
  llvm.return
}

llvm.func @huge_frame(%n: i64) {
  %size = llvm.mlir.constant(1073741824 : i64) : i64
  %p = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.store %n, %p : i64, !llvm.ptr
  llvm.return
}

llvm.func @huge_alloca(%n: i64) {
  %p = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  llvm.store %n, %p : i64, !llvm.ptr
  llvm.return
}

llvm.func @spin(%n: i64) {
  llvm.br ^loop
^loop:
  llvm.br ^loop
}

llvm.func @spin_by_tail_call(%n: i64) {
  llvm.call tail @spin_by_tail_call(%n) : (i64) -> ()
  llvm.return
}

llvm.func @spin_irreducibly(%c: i1) {
  llvm.cond_br %c, ^a, ^b
^a:
  llvm.br ^b
^b:
  llvm.br ^a
}
