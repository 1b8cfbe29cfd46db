// A callee changes only its own copy, even if it is small enough to inline, calls itself last, or is called last.
// prints: 8 7 10 7 8
!p = !llvm.ptr
llvm.func @printI64(i64)
llvm.func @printNewline()

llvm.func internal @bump(%p: !p {llvm.byval = !llvm.array<3 x i64>}, %times: i64) -> i64 {
  %one = llvm.mlir.constant(1) : i64
  %old = llvm.load %p : !p -> i64
  %new = llvm.add %old, %one : i64
  llvm.store %new, %p : i64, !p
  %done = llvm.icmp "eq" %times, %one : i64
  llvm.cond_br %done, ^end, ^again
^again:
  %left = llvm.sub %times, %one : i64
  %deeper = llvm.call @bump(%p, %left) : (!p {llvm.byval = !llvm.array<3 x i64>}, i64) -> i64
  llvm.return %deeper : i64
^end:
  llvm.return %new : i64
}

llvm.func internal @last() -> i64 attributes {no_inline} {
  %one = llvm.mlir.constant(1) : i64
  %seven = llvm.mlir.constant(7) : i64
  %p = llvm.alloca %one x !llvm.array<3 x i64> : (i64) -> !p
  llvm.store %seven, %p : i64, !p
  %r = llvm.call tail @bump(%p, %one) : (!p {llvm.byval = !llvm.array<3 x i64>}, i64) -> i64
  llvm.return %r : i64
}

llvm.func internal @print(%x: i64) {
  llvm.call @printI64(%x) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @main() {
  %one = llvm.mlir.constant(1) : i64
  %three = llvm.mlir.constant(3) : i64
  %seven = llvm.mlir.constant(7) : i64
  %p = llvm.alloca %one x !llvm.array<3 x i64> : (i64) -> !p
  llvm.store %seven, %p : i64, !p
  %a = llvm.call @bump(%p, %one) : (!p, i64) -> i64
  %b = llvm.load %p : !p -> i64
  %c = llvm.call @bump(%p, %three) : (!p {llvm.byval = !llvm.array<3 x i64>}, i64) -> i64
  %d = llvm.load %p : !p -> i64
  %e = llvm.call @last() : () -> i64
  llvm.call @print(%a) : (i64) -> ()
  llvm.call @print(%b) : (i64) -> ()
  llvm.call @print(%c) : (i64) -> ()
  llvm.call @print(%d) : (i64) -> ()
  llvm.call @print(%e) : (i64) -> ()
  llvm.return
}
