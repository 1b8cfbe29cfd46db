!p = !llvm.ptr
llvm.func @apply(!p, i64) -> i64
llvm.func @repeat(!p, i64) -> i64
llvm.func @spread(!p) -> i64
llvm.func @spread_further(!p) -> i64
llvm.func @use_stack(i64) -> i64
llvm.func @apply_in_thread(!p) -> i64
llvm.func @apply_on_closing(!p)
llvm.func @refuse(i64) -> i64
llvm.func @twice(i64) -> i64

// Counts to n, by way of C at each level. The deepest has Go double 1.
llvm.func @nest(%n: i64) -> i64 {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %done = llvm.icmp "eq" %n, %zero : i64
  llvm.cond_br %done, ^bottom, ^deeper
^bottom:
  %go = llvm.mlir.addressof @twice : !p
  %two = llvm.call @apply(%go, %one) : (!p, i64) -> i64
  llvm.return %two : i64
^deeper:
  %f = llvm.mlir.addressof @nest : !p
  %less = llvm.sub %n, %one : i64
  %inner = llvm.call @apply(%f, %less) : (!p, i64) -> i64
  %sum = llvm.add %inner, %one : i64
  llvm.return %sum : i64
}

llvm.func internal @endless(%x: i64) -> i64 {
  llvm.br ^again
^again:
  llvm.br ^again
}

llvm.mlir.global internal @table() : !p {
  %f = llvm.mlir.addressof @endless : !p
  llvm.return %f : !p
}

llvm.func @spin() -> i64 {
  %zero = llvm.mlir.constant(0) : i64
  %table = llvm.mlir.addressof @table : !p
  %f = llvm.load %table : !p -> !p
  %r = llvm.call @apply(%f, %zero) : (!p, i64) -> i64
  llvm.return %r : i64
}

llvm.func @is_same() -> i1 {
  %table = llvm.mlir.addressof @table : !p
  %stored = llvm.load %table : !p -> !p
  %f = llvm.mlir.addressof @endless : !p
  %same = llvm.icmp "eq" %stored, %f : !p
  llvm.return %same : i1
}

// A chain of tail calls through a pointer takes no stack.
llvm.func @chain(%n: i64) -> i64 {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %done = llvm.icmp "eq" %n, %zero : i64
  llvm.cond_br %done, ^end, ^on
^end:
  llvm.return %one : i64
^on:
  %f = llvm.mlir.addressof @chain : !p
  %less = llvm.sub %n, %one : i64
  %r = llvm.call musttail %f(%less) : !p, (i64) -> i64
  llvm.return %r : i64
}

llvm.func internal @ends(%four: !p {llvm.sret = !llvm.array<4 x i64>}, %a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %g: i64, %h: i64, %i: i64, %j: i64) {
  %last = llvm.getelementptr %four[3] : (!p) -> !p, i64
  %doubled = llvm.call @twice(%i) : (i64) -> i64
  llvm.store %doubled, %four : i64, !p
  llvm.store %j, %last : i64, !p
  llvm.return
}

llvm.func internal @last_of(%count: i32, ...) -> i64 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i32) -> !p
  llvm.intr.vastart %list : !p
  llvm.br ^next(%count : i32)
^next(%left: i32):
  %x = llvm.va_arg %list : (!p) -> i64
  %less = llvm.sub %left, %one : i32
  %done = llvm.icmp "eq" %less, %zero : i32
  llvm.cond_br %done, ^end, ^next(%less : i32)
^end:
  llvm.return %x : i64
}

llvm.func @named() -> i64 {
  %f = llvm.mlir.addressof @ends : !p
  %r = llvm.call @spread(%f) : (!p) -> i64
  llvm.return %r : i64
}

llvm.func @unnamed() -> i64 {
  %f = llvm.mlir.addressof @last_of : !p
  %r = llvm.call @spread_further(%f) : (!p) -> i64
  llvm.return %r : i64
}

// Has C use some megabytes below a frame that all but fills the stack.
llvm.func @crowd(%megabytes: i64) -> i64 {
  %bytes = llvm.mlir.constant(66500000) : i64
  %zero = llvm.mlir.constant(0 : i8) : i8
  %room = llvm.alloca %bytes x i8 : (i64) -> !p
  %r = llvm.call @use_stack(%megabytes) : (i64) -> i64
  llvm.store volatile %zero, %room : i8, !p
  llvm.return %r : i64
}

llvm.func internal @divide(%x: i64) -> i64 {
  %twenty = llvm.mlir.constant(20) : i64
  %by = llvm.sub %twenty, %x : i64
  %r = llvm.sdiv %twenty, %by : i64
  llvm.return %r : i64
}

llvm.func internal @next(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1) : i64
  %r = llvm.add %x, %one : i64
  llvm.return %r : i64
}

llvm.func @next_pointer() -> i64 {
  %f = llvm.mlir.addressof @next : !p
  %r = llvm.ptrtoint %f : !p to i64
  llvm.return %r : i64
}

llvm.func @count(%n: i64) -> i64 {
  %f = llvm.mlir.addressof @next : !p
  %r = llvm.call @repeat(%f, %n) : (!p, i64) -> i64
  llvm.return %r : i64
}

llvm.func @next_in_thread() -> i64 {
  %f = llvm.mlir.addressof @next : !p
  %r = llvm.call @apply_in_thread(%f) : (!p) -> i64
  llvm.return %r : i64
}

llvm.func @divide_in_thread() -> i64 {
  %f = llvm.mlir.addressof @divide : !p
  %r = llvm.call @apply_in_thread(%f) : (!p) -> i64
  llvm.return %r : i64
}

llvm.func @go_in_thread() -> i64 {
  %f = llvm.mlir.addressof @twice : !p
  %r = llvm.call @apply_in_thread(%f) : (!p) -> i64
  llvm.return %r : i64
}

llvm.func @next_on_closing() -> i64 {
  %f = llvm.mlir.addressof @next : !p
  llvm.call @apply_on_closing(%f) : (!p) -> ()
  %r = llvm.mlir.constant(0) : i64
  llvm.return %r : i64
}

llvm.func @apply_pointer(%address: i64) -> i64 {
  %f = llvm.inttoptr %address : i64 to !p
  %r = llvm.call @apply(%f, %address) : (!p, i64) -> i64
  llvm.return %r : i64
}

llvm.func internal @refused(%x: i64) -> i64 {
  %r = llvm.call @refuse(%x) : (i64) -> i64
  %sum = llvm.add %r, %x : i64
  llvm.return %sum : i64
}

llvm.func @throw_through(%x: i64) -> i64 {
  %f = llvm.mlir.addressof @refused : !p
  %r = llvm.call @apply(%f, %x) : (!p, i64) -> i64
  llvm.return %r : i64
}
