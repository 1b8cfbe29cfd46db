// The trivial case returns before the frame is built, and the loop's test moves to its bottom.
llvm.func @count_leaves(%depth: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %leaf = llvm.icmp "eq" %depth, %zero : i64
  llvm.cond_br %leaf, ^end(%one : i64), ^loop(%zero, %zero : i64, i64)
^loop(%i: i64, %sum: i64):
  %more = llvm.icmp "slt" %i, %depth : i64
  llvm.cond_br %more, ^body, ^end(%sum : i64)
^body:
  %below = llvm.call @count_leaves(%i) : (i64) -> i64
  %total = llvm.add %sum, %below : i64
  %next = llvm.add %i, %one : i64
  llvm.br ^loop(%next, %total : i64, i64)
^end(%r: i64):
  llvm.return %r : i64
}

// Each case of an interpreter picks the next itself.
llvm.func @interpret(%code: !llvm.ptr, %start: i64) -> i64 {
  llvm.br ^fetch(%code, %start : !llvm.ptr, i64)
^fetch(%pc: !llvm.ptr, %x: i64):
  %op = llvm.load %pc : !llvm.ptr -> i8
  %next = llvm.getelementptr %pc[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.switch %op : i8, ^halt [0: ^double, 1: ^square, 2: ^double, 3: ^halt]
^double:
  %twice = llvm.add %x, %x : i64
  llvm.br ^fetch(%next, %twice : !llvm.ptr, i64)
^square:
  %squared = llvm.mul %x, %x : i64
  llvm.br ^fetch(%next, %squared : !llvm.ptr, i64)
^halt:
  llvm.return %x : i64
}

// Both arms of a small choice run, and one comparison serves two selects.
llvm.func @search(%a: !llvm.ptr, %n: i64, %key: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%zero, %n : i64, i64)
^loop(%low: i64, %high: i64):
  %open = llvm.icmp "slt" %low, %high : i64
  llvm.cond_br %open, ^probe, ^done
^probe:
  %sum = llvm.add %low, %high : i64
  %middle = llvm.lshr %sum, %one : i64
  %p = llvm.getelementptr %a[%middle] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %x = llvm.load %p : !llvm.ptr -> i64
  %below = llvm.icmp "slt" %x, %key : i64
  llvm.cond_br %below, ^above, ^loop(%low, %middle : i64, i64)
^above:
  %after = llvm.add %middle, %one : i64
  llvm.br ^loop(%after, %high : i64, i64)
^done:
  %inside = llvm.icmp "slt" %low, %n : i64
  llvm.cond_br %inside, ^check, ^miss
^check:
  %q = llvm.getelementptr %a[%low] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %y = llvm.load %q : !llvm.ptr -> i64
  %found = llvm.icmp "eq" %y, %key : i64
  llvm.cond_br %found, ^hit, ^miss
^hit:
  llvm.return %low : i64
^miss:
  llvm.return %n : i64
}
