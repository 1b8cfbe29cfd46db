// An addressing mode, a folded load, a constant kept in a register, and no moves in the loop.
llvm.func @sum(%p: !llvm.ptr, %n: i64) -> f64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %nothing = llvm.mlir.constant(0.0 : f64) : f64
  %decay = llvm.mlir.constant(0.75 : f64) : f64
  llvm.br ^loop(%zero, %nothing : i64, f64)
^exit:
  llvm.return %next : f64
^loop(%i: i64, %sum: f64):
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
  %x = llvm.load %at : !llvm.ptr -> f64
  %old = llvm.fmul %decay, %sum : f64
  %next = llvm.fadd %x, %old : f64
  %j = llvm.add %i, %one : i64
  %more = llvm.icmp "slt" %j, %n : i64
  llvm.cond_br %more, ^loop(%j, %next : i64, f64), ^exit
}

// A value across calls is stored only on the path that calls, and read in place.
llvm.func @fib(%n: f64) -> f64 {
  %one = llvm.mlir.constant(1.0 : f64) : f64
  %two = llvm.mlir.constant(2.0 : f64) : f64
  %small = llvm.fcmp "ult" %n, %two : f64
  llvm.cond_br %small, ^exit(%n : f64), ^recurse
^recurse:
  %a = llvm.fsub %n, %one : f64
  %x = llvm.call @fib(%a) : (f64) -> f64
  %b = llvm.fsub %n, %two : f64
  %y = llvm.call @fib(%b) : (f64) -> f64
  %sum = llvm.fadd %x, %y : f64
  llvm.br ^exit(%sum : f64)
^exit(%r: f64):
  llvm.return %r : f64
}

// Choices between floats need no branch.
llvm.func @choose(%a: f64, %b: f64, %c: f64) -> f64 {
  %less = llvm.fcmp "olt" %a, %b : f64
  %min = llvm.select %less, %a, %b : i1, f64
  %below = llvm.fcmp "ult" %min, %c : f64
  %flag = llvm.uitofp %below : i1 to f64
  %r = llvm.select %below, %c, %flag : i1, f64
  llvm.return %r : f64
}

// An and becomes two branches, and the empty block disappears.
llvm.func @both(%a: i32, %x: f64, %y: f64, %p: !llvm.ptr) {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %first = llvm.icmp "ugt" %a, %seven : i32
  %second = llvm.fcmp "oeq" %x, %y : f64
  %all = llvm.and %first, %second : i1
  llvm.cond_br %all, ^store, ^empty
^empty:
  llvm.br ^exit
^store:
  llvm.store %seven, %p : i32, !llvm.ptr
  llvm.br ^exit
^exit:
  llvm.return
}

// A result is extended as its attribute says, and a far offset needs a register.
llvm.func @far_byte(%p: !llvm.ptr) -> (i8 {llvm.zeroext}) {
  %far = llvm.mlir.constant(8589934592 : i64) : i64
  %at = llvm.getelementptr %p[%far] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %r = llvm.load %at : !llvm.ptr -> i8
  llvm.return %r : i8
}

// Operands are shifted and extended in place, neighbours move together, and one test hangs on another.
llvm.func @operands(%p: !llvm.ptr, %i: i32, %x: i64) -> i64 {
  %three = llvm.mlir.constant(3 : i64) : i64
  %mask = llvm.mlir.constant(65280 : i64) : i64
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %a = llvm.load %p : !llvm.ptr -> i64
  %b = llvm.load %q : !llvm.ptr -> i64
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i64
  llvm.store %x, %at : i64, !llvm.ptr
  %wide = llvm.sext %i : i32 to i64
  %scaled = llvm.shl %wide, %three : i64
  %sum = llvm.add %a, %scaled : i64
  %product = llvm.mul %b, %x : i64
  %less = llvm.sub %sum, %product : i64
  %masked = llvm.and %less, %mask : i64
  %first = llvm.icmp "slt" %a, %b : i64
  %second = llvm.icmp "ne" %x, %three : i64
  %both = llvm.and %first, %second : i1
  %r = llvm.select %both, %masked, %x : i1, i64
  llvm.return %r : i64
}

// A rotation is one instruction, and a small value needs no extension, nor a wide product to divide it.
llvm.func @bits(%x: i32, %table: !llvm.ptr) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %five = llvm.mlir.constant(5 : i32) : i32
  %rest = llvm.mlir.constant(27 : i32) : i32
  %mask = llvm.mlir.constant(255 : i32) : i32
  %up = llvm.shl %x, %five : i32
  %down = llvm.lshr %x, %rest : i32
  %turned = llvm.or %up, %down : i32
  %less = llvm.sub %turned, %one : i32
  %cleared = llvm.and %turned, %less : i32
  %byte = llvm.and %cleared, %mask : i32
  %index = llvm.sext %byte : i32 to i64
  %p = llvm.getelementptr %table[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %old = llvm.load %p : !llvm.ptr -> i32
  %new = llvm.add %old, %one : i32
  llvm.store %new, %p : i32, !llvm.ptr
  %r = llvm.sdiv %byte, %five : i32
  llvm.return %r : i32
}
