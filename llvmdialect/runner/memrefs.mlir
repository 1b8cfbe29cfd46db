// Printing, comparing and copying memrefs of any rank and element type. It follows
// scalars.mlir. A descriptor is words: two pointers, the offset, the sizes, the strides.

llvm.func @memcpy(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
llvm.func @memcmp(!llvm.ptr, !llvm.ptr, i64) -> i32

llvm.func private @ksc.pointer_at_8(%base: !llvm.ptr) -> !llvm.ptr {
  %field = llvm.getelementptr %base[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %pointer = llvm.load %field : !llvm.ptr -> !llvm.ptr
  llvm.return %pointer : !llvm.ptr
}

llvm.func private @ksc.offset(%memref: !llvm.ptr) -> i64 {
  %field = llvm.getelementptr %memref[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %offset = llvm.load %field : !llvm.ptr -> i64
  llvm.return %offset : i64
}

// Returns size %i, or stride %i - rank.
llvm.func private @ksc.extent(%memref: !llvm.ptr, %i: i64) -> i64 {
  %sizes = llvm.getelementptr %memref[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %field = llvm.getelementptr %sizes[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %extent = llvm.load %field : !llvm.ptr -> i64
  llvm.return %extent : i64
}

// Returns the offset that is %steps along dimension %d from another.
llvm.func private @ksc.step(%rank: i64, %memref: !llvm.ptr, %d: i64, %from: i64, %steps: i64) -> i64 {
  %i = llvm.add %rank, %d : i64
  %stride = llvm.call @ksc.extent(%memref, %i) : (!llvm.ptr, i64) -> i64
  %distance = llvm.mul %steps, %stride : i64
  %offset = llvm.add %from, %distance : i64
  llvm.return %offset : i64
}

llvm.func private @ksc.address(%memref: !llvm.ptr, %offset: i64, %size: i64) -> !llvm.ptr {
  %data = llvm.call @ksc.pointer_at_8(%memref) : (!llvm.ptr) -> !llvm.ptr
  %bytes = llvm.mul %offset, %size : i64
  %address = llvm.getelementptr %data[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %address : !llvm.ptr
}

llvm.func private @ksc.put_extents(%error: i1, %memref: !llvm.ptr, %first: i64, %end: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %alone = string("%lld")
  %after = string(", %lld")
  scf.for %i = %first to %end step %one : i64 {
    %isFirst = llvm.icmp "eq" %i, %first : i64
    %format = llvm.select %isFirst, %alone, %after : i1, !llvm.ptr
    %extent = llvm.call @ksc.extent(%memref, %i) : (!llvm.ptr, i64) -> i64
    llvm.call @ksc.put_integer(%error, %format, %extent) : (i1, !llvm.ptr, i64) -> ()
  }
  llvm.return
}

llvm.func private @ksc.put_shape(%error: i1, %rank: i64, %memref: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %end = llvm.add %rank, %rank : i64
  %data = llvm.call @ksc.pointer_at_8(%memref) : (!llvm.ptr) -> !llvm.ptr
  %base = llvm.ptrtoint %data : !llvm.ptr to i64
  %offset = llvm.call @ksc.offset(%memref) : (!llvm.ptr) -> i64
  %baseText = string("base@ = %#llx")
  %rankText = string(" rank = %lld")
  %offsetText = string(" offset = %lld sizes = [")
  %stridesText = string("] strides = [")
  %endText = string("]")
  llvm.call @ksc.put_integer(%error, %baseText, %base) : (i1, !llvm.ptr, i64) -> ()
  llvm.call @ksc.put_integer(%error, %rankText, %rank) : (i1, !llvm.ptr, i64) -> ()
  llvm.call @ksc.put_integer(%error, %offsetText, %offset) : (i1, !llvm.ptr, i64) -> ()
  llvm.call @ksc.put_extents(%error, %memref, %zero, %rank) : (i1, !llvm.ptr, i64, i64) -> ()
  llvm.call @ksc.put(%error, %stridesText) : (i1, !llvm.ptr) -> ()
  llvm.call @ksc.put_extents(%error, %memref, %rank, %end) : (i1, !llvm.ptr, i64, i64) -> ()
  llvm.call @ksc.put(%error, %endText) : (i1, !llvm.ptr) -> ()
  llvm.return
}

llvm.func private @ksc.print_shape(%title: !llvm.ptr, %rank: i64, %memref: !llvm.ptr) {
  %false = llvm.mlir.constant(false) : i1
  llvm.call @printString(%title) : (!llvm.ptr) -> ()
  llvm.call @ksc.put_shape(%false, %rank, %memref) : (i1, i64, !llvm.ptr) -> ()
  llvm.return
}

// Prints the part from dimension %d on that starts at an offset.
llvm.func private @ksc.print_part(%rank: i64, %memref: !llvm.ptr, %size: i64, %print: !llvm.ptr, %d: i64, %offset: i64) {
  %false = llvm.mlir.constant(false) : i1
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %isElement = llvm.icmp "eq" %d, %rank : i64
  scf.if %isElement {
    %address = llvm.call @ksc.address(%memref, %offset, %size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
    llvm.call %print(%false, %address) : !llvm.ptr, (i1, !llvm.ptr) -> ()
  } else {
    %open = string("[")
    %close = string("]")
    %space = string(" ")
    %comma = string(", ")
    %commaNewline = string(", \n")
    %inner = llvm.add %d, %one : i64
    %isRow = llvm.icmp "eq" %inner, %rank : i64
    %separator = llvm.select %isRow, %comma, %commaNewline : i1, !llvm.ptr
    %count = llvm.call @ksc.extent(%memref, %d) : (!llvm.ptr, i64) -> i64
    llvm.call @printString(%open) : (!llvm.ptr) -> ()
    scf.for %i = %zero to %count step %one : i64 {
      %follows = llvm.icmp "ne" %i, %zero : i64
      scf.if %follows {
        llvm.call @printString(%separator) : (!llvm.ptr) -> ()
        scf.for %j = %zero to %inner step %one : i64 {
          llvm.call @printString(%space) : (!llvm.ptr) -> ()
        }
      }
      %start = llvm.call @ksc.step(%rank, %memref, %d, %offset, %i) : (i64, !llvm.ptr, i64, i64, i64) -> i64
      llvm.call @ksc.print_part(%rank, %memref, %size, %print, %inner, %start) : (i64, !llvm.ptr, i64, !llvm.ptr, i64, i64) -> ()
    }
    llvm.call @printString(%close) : (!llvm.ptr) -> ()
  }
  llvm.return
}

llvm.func private @ksc.print_memref(%title: !llvm.ptr, %rank: i64, %memref: !llvm.ptr, %size: i64, %print: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %isScalar = llvm.icmp "eq" %rank, %zero : i64
  %start = string(" data = \n")
  %end = string("\n")
  %scalarStart = string(" data = \n[")
  %scalarEnd = string("]\n")
  %before = llvm.select %isScalar, %scalarStart, %start : i1, !llvm.ptr
  %after = llvm.select %isScalar, %scalarEnd, %end : i1, !llvm.ptr
  %offset = llvm.call @ksc.offset(%memref) : (!llvm.ptr) -> i64
  llvm.call @ksc.print_shape(%title, %rank, %memref) : (!llvm.ptr, i64, !llvm.ptr) -> ()
  llvm.call @printString(%before) : (!llvm.ptr) -> ()
  llvm.call @ksc.print_part(%rank, %memref, %size, %print, %zero, %offset) : (i64, !llvm.ptr, i64, !llvm.ptr, i64, i64) -> ()
  llvm.call @printString(%after) : (!llvm.ptr) -> ()
  llvm.call @ksc.flush() : () -> ()
  llvm.return
}

// Adds to %errors the elements of a part that differ, and reports the first ten of all.
llvm.func private @ksc.verify_part(%rank: i64, %actual: !llvm.ptr, %expected: !llvm.ptr, %size: i64, %print: !llvm.ptr,
    %equal: !llvm.ptr, %d: i64, %offset: i64, %errors: i64) -> i64 {
  %true = llvm.mlir.constant(true) : i1
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %isElement = llvm.icmp "eq" %d, %rank : i64
  %total = scf.if %isElement -> i64 {
    %x = llvm.call @ksc.address(%actual, %offset, %size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
    %y = llvm.call @ksc.address(%expected, %offset, %size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
    %same = llvm.call %equal(%x, %y, %size) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, i64) -> i1
    %differ = llvm.xor %same, %true : i1
    %ten = llvm.mlir.constant(10 : i64) : i64
    %early = llvm.icmp "slt" %errors, %ten : i64
    %report = llvm.and %differ, %early : i1
    scf.if %report {
      %between = string(" != ")
      %where = string(" offset = %lld\n")
      llvm.call %print(%true, %x) : !llvm.ptr, (i1, !llvm.ptr) -> ()
      llvm.call @ksc.put(%true, %between) : (i1, !llvm.ptr) -> ()
      llvm.call %print(%true, %y) : !llvm.ptr, (i1, !llvm.ptr) -> ()
      llvm.call @ksc.put_integer(%true, %where, %offset) : (i1, !llvm.ptr, i64) -> ()
    }
    %new = llvm.zext %differ : i1 to i64
    %sum = llvm.add %errors, %new : i64
    scf.yield %sum : i64
  } else {
    %inner = llvm.add %d, %one : i64
    %count = llvm.call @ksc.extent(%actual, %d) : (!llvm.ptr, i64) -> i64
    %sum = scf.for %i = %zero to %count step %one iter_args(%earlier = %errors) -> i64 : i64 {
      %start = llvm.call @ksc.step(%rank, %actual, %d, %offset, %i) : (i64, !llvm.ptr, i64, i64, i64) -> i64
      %next = llvm.call @ksc.verify_part(%rank, %actual, %expected, %size, %print, %equal, %inner, %start, %earlier)
          : (i64, !llvm.ptr, !llvm.ptr, i64, !llvm.ptr, !llvm.ptr, i64, i64, i64) -> i64
      scf.yield %next : i64
    }
    scf.yield %sum : i64
  }
  llvm.return %total : i64
}

// Returns how many elements differ, or -1 if the layouts do.
llvm.func private @ksc.verify(%rank: i64, %actual: !llvm.ptr, %expectedRank: i64, %expected: !llvm.ptr, %size: i64,
    %print: !llvm.ptr, %equal: !llvm.ptr) -> i64 {
  %sameRank = llvm.icmp "eq" %rank, %expectedRank : i64
  llvm.cond_br %sameRank, ^layout, ^mismatch
^layout:
  %eight = llvm.mlir.constant(8 : i64) : i64
  %sixteen = llvm.mlir.constant(16 : i64) : i64
  %extents = llvm.mul %rank, %sixteen : i64
  %length = llvm.add %extents, %eight : i64
  %x = llvm.getelementptr %actual[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %y = llvm.getelementptr %expected[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %sameLayout = llvm.call @ksc.equal.bytes(%x, %y, %length) : (!llvm.ptr, !llvm.ptr, i64) -> i1
  llvm.cond_br %sameLayout, ^elements, ^mismatch
^elements:
  %zero = llvm.mlir.constant(0 : i64) : i64
  %offset = llvm.call @ksc.offset(%actual) : (!llvm.ptr) -> i64
  %errors = llvm.call @ksc.verify_part(%rank, %actual, %expected, %size, %print, %equal, %zero, %offset, %zero)
      : (i64, !llvm.ptr, !llvm.ptr, i64, !llvm.ptr, !llvm.ptr, i64, i64, i64) -> i64
  llvm.return %errors : i64
^mismatch:
  %true = llvm.mlir.constant(true) : i1
  llvm.call @ksc.put_shape(%true, %rank, %actual) : (i1, i64, !llvm.ptr) -> ()
  llvm.call @ksc.put_shape(%true, %expectedRank, %expected) : (i1, i64, !llvm.ptr) -> ()
  %failure = llvm.mlir.constant(-1 : i64) : i64
  llvm.return %failure : i64
}

llvm.func private @ksc.copy_part(%rank: i64, %from: !llvm.ptr, %to: !llvm.ptr, %size: i64, %d: i64, %source: i64, %target: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %isElement = llvm.icmp "eq" %d, %rank : i64
  scf.if %isElement {
    %x = llvm.call @ksc.address(%from, %source, %size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
    %y = llvm.call @ksc.address(%to, %target, %size) : (!llvm.ptr, i64, i64) -> !llvm.ptr
    %0 = llvm.call @memcpy(%y, %x, %size) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  } else {
    %inner = llvm.add %d, %one : i64
    %count = llvm.call @ksc.extent(%from, %d) : (!llvm.ptr, i64) -> i64
    scf.for %i = %zero to %count step %one : i64 {
      %x = llvm.call @ksc.step(%rank, %from, %d, %source, %i) : (i64, !llvm.ptr, i64, i64, i64) -> i64
      %y = llvm.call @ksc.step(%rank, %to, %d, %target, %i) : (i64, !llvm.ptr, i64, i64, i64) -> i64
      llvm.call @ksc.copy_part(%rank, %from, %to, %size, %inner, %x, %y) : (i64, !llvm.ptr, !llvm.ptr, i64, i64, i64, i64) -> ()
    }
  }
  llvm.return
}

llvm.func weak @memrefCopy(%size: i64, %fromPair: !llvm.ptr, %toPair: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %rank = llvm.load %fromPair : !llvm.ptr -> i64
  %from = llvm.call @ksc.pointer_at_8(%fromPair) : (!llvm.ptr) -> !llvm.ptr
  %to = llvm.call @ksc.pointer_at_8(%toPair) : (!llvm.ptr) -> !llvm.ptr
  %source = llvm.call @ksc.offset(%from) : (!llvm.ptr) -> i64
  %target = llvm.call @ksc.offset(%to) : (!llvm.ptr) -> i64
  llvm.call @ksc.copy_part(%rank, %from, %to, %size, %zero, %source, %target) : (i64, !llvm.ptr, !llvm.ptr, i64, i64, i64, i64) -> ()
  llvm.return
}

llvm.func private @ksc.equal.bytes(%x: !llvm.ptr, %y: !llvm.ptr, %size: i64) -> i1 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %order = llvm.call @memcmp(%x, %y, %size) : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %same = llvm.icmp "eq" %order, %zero : i32
  llvm.return %same : i1
}
