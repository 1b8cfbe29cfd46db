// The pool of an executable, an object file or a shared library. It lasts until the program ends.

llvm.func @getenv(!llvm.ptr) -> !llvm.ptr

llvm.mlir.global private constant @ksc.pool.variable("KSC_THREADS\00")
llvm.mlir.global private @ksc.pool.is_taken(0 : i64) : i64
llvm.mlir.global private @ksc.pool.address(0 : i64) : i64
llvm.mlir.global weak @ksc.at_end(0 : i64) : i64

// So that a leak checker finds nothing of the workers. A pool that is in the middle of a loop is left alone. Either way it stays taken.
llvm.func private @ksc.pool.dismiss() {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_taken = llvm.mlir.addressof @ksc.pool.is_taken : !llvm.ptr
  %address = llvm.mlir.addressof @ksc.pool.address : !llvm.ptr
  %was_taken = llvm.atomicrmw xchg %is_taken, %one seq_cst : !llvm.ptr, i64
  %was_free = arith.cmpi eq, %was_taken, %zero : i64
  scf.if %was_free {
    %pool = llvm.load %address : !llvm.ptr -> !llvm.ptr
    %is_at_home = func.call @ksc.pool.is_at_home(%pool) : (!llvm.ptr) -> i1
    scf.if %is_at_home {
      func.call @ksc.pool.close(%pool) : (!llvm.ptr) -> ()
    }
  }
  llvm.return
}

// A caller that finds the pool taken runs its loop alone. A pool that can have no workers stays taken.
llvm.func weak @ksc.threads.share(%task: !llvm.ptr, %closure: !llvm.ptr, %count: i64, %width: i64, %grain: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %declined = arith.constant -1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %job = llvm.alloca %one x !job : (i64) -> !llvm.ptr
  %is_taken = llvm.mlir.addressof @ksc.pool.is_taken : !llvm.ptr
  %address = llvm.mlir.addressof @ksc.pool.address : !llvm.ptr
  %was_taken = llvm.atomicrmw xchg %is_taken, %one seq_cst : !llvm.ptr, i64
  %was_free = arith.cmpi eq, %was_taken, %zero : i64
  llvm.cond_br %was_free, ^find, ^decline
^find:
  %found = llvm.load %address : !llvm.ptr -> !llvm.ptr
  %is_open = llvm.icmp "ne" %found, %null : !llvm.ptr
  llvm.cond_br %is_open, ^run(%found : !llvm.ptr), ^open
^open:
  %variable = llvm.mlir.addressof @ksc.pool.variable : !llvm.ptr
  %setting = llvm.call @getenv(%variable) : (!llvm.ptr) -> !llvm.ptr
  %new = func.call @ksc.pool.open(%setting) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %new, %address : !llvm.ptr, !llvm.ptr
  %is_made = llvm.icmp "ne" %new, %null : !llvm.ptr
  llvm.cond_br %is_made, ^measure, ^decline
^measure:
  %limit = llvm.load %new : !llvm.ptr -> i64
  %has_room = arith.cmpi ugt, %limit, %one : i64
  llvm.cond_br %has_room, ^settle, ^decline
^settle:
  %at_end = llvm.mlir.addressof @ksc.at_end : !llvm.ptr
  %dismiss = llvm.mlir.addressof @ksc.pool.dismiss : !llvm.ptr
  llvm.store %dismiss, %at_end : !llvm.ptr, !llvm.ptr
  func.call @ksc.pool.stay_loaded(%address) : (!llvm.ptr) -> ()
  llvm.br ^run(%new : !llvm.ptr)
^run(%pool: !llvm.ptr):
  %0 = llvm.mlir.zero : !job
  %1 = llvm.insertvalue %task, %0[0] : !job
  %2 = llvm.insertvalue %closure, %1[2] : !job
  %3 = llvm.insertvalue %count, %2[3] : !job
  %4 = llvm.insertvalue %width, %3[4] : !job
  %5 = llvm.insertvalue %grain, %4[5] : !job
  llvm.store %5, %job : !job, !llvm.ptr
  %outcome = func.call @ksc.pool.run(%pool, %job) : (!llvm.ptr, !llvm.ptr) -> i64
  func.call @ksc.pool.set(%is_taken, %zero) : (!llvm.ptr, i64) -> ()
  llvm.return %outcome : i64
^decline:
  llvm.return %declined : i64
}
