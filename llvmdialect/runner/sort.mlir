// Heapsort, for the elements of type $T that $LESS orders. It follows memrefs.mlir.

// Puts %x into a heap of %count elements, in the place of the one at %top.
llvm.func private @ksc.sift(%data: !llvm.ptr, %count: i64, %top: i64, %x: $T) {
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^hole(%top : i64)
^hole(%parent: i64):
  %hole = llvm.getelementptr %data[%parent] : (!llvm.ptr, i64) -> !llvm.ptr, $T
  %twice = llvm.add %parent, %parent : i64
  %left = llvm.add %twice, %one : i64
  %hasChild = llvm.icmp "slt" %left, %count : i64
  llvm.cond_br %hasChild, ^children, ^done
^children:
  %next = llvm.add %left, %one : i64
  %hasTwo = llvm.icmp "slt" %next, %count : i64
  %right = llvm.select %hasTwo, %next, %left : i1, i64
  %leftAddress = llvm.getelementptr %data[%left] : (!llvm.ptr, i64) -> !llvm.ptr, $T
  %rightAddress = llvm.getelementptr %data[%right] : (!llvm.ptr, i64) -> !llvm.ptr, $T
  %leftValue = llvm.load %leftAddress : !llvm.ptr -> $T
  %rightValue = llvm.load %rightAddress : !llvm.ptr -> $T
  %goesRight = $LESS %leftValue, %rightValue : $T
  %child = llvm.select %goesRight, %right, %left : i1, i64
  %greater = llvm.select %goesRight, %rightValue, %leftValue : i1, $T
  %sinks = $LESS %x, %greater : $T
  llvm.cond_br %sinks, ^raise, ^done
^raise:
  llvm.store %greater, %hole : $T, !llvm.ptr
  llvm.br ^hole(%child : i64)
^done:
  llvm.store %x, %hole : $T, !llvm.ptr
  llvm.return
}

llvm.func weak @$NAME(%count: i64, %memref: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %start = llvm.call @ksc.pointer_at_8(%memref) : (!llvm.ptr) -> !llvm.ptr
  %offset = llvm.call @ksc.offset(%memref) : (!llvm.ptr) -> i64
  %data = llvm.getelementptr %start[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, $T
  %last = llvm.sub %count, %one : i64
  scf.for %i = %zero to %count step %one : i64 {
    %top = llvm.sub %last, %i : i64
    %address = llvm.getelementptr %data[%top] : (!llvm.ptr, i64) -> !llvm.ptr, $T
    %x = llvm.load %address : !llvm.ptr -> $T
    llvm.call @ksc.sift(%data, %count, %top, %x) : (!llvm.ptr, i64, i64, $T) -> ()
  }
  scf.for %i = %zero to %last step %one : i64 {
    %end = llvm.sub %last, %i : i64
    %address = llvm.getelementptr %data[%end] : (!llvm.ptr, i64) -> !llvm.ptr, $T
    %x = llvm.load %address : !llvm.ptr -> $T
    %greatest = llvm.load %data : !llvm.ptr -> $T
    llvm.store %greatest, %address : $T, !llvm.ptr
    llvm.call @ksc.sift(%data, %end, %zero, %x) : (!llvm.ptr, i64, i64, $T) -> ()
  }
  llvm.return
}
