// How a job is shared. crew.mlir starts and wakes the threads.
//
// Each thread has a seat, and the caller has seat 0. A job is cut into chunks, and each seat is dealt a run of them, the
// same each time, so that data stays in its core's cache. A thread takes its own chunks and then anyone's. Taking one is a
// single atomic addition, and only then does a worker read the job: so the caller waits for no thread that has not begun a chunk.
//
// The failure that counts is that of the first chunk, as it would be on one thread. After any failure the workers take no
// more, later chunks are stopped or skipped, and the caller, which goes through them in order, runs those that come before.

// task(closure, start, end, seat) returns zero unless it fails. halt(closure, seat), unless it is null, makes a running task fail.
!job = !llvm.struct<(ptr, ptr, ptr, i64, i64, i64)> // task, halt, closure, count, width, grain

!seat = !llvm.struct<(
  i64,             // 0 chunks: the next in the low half, and the end in the high half
  i64,             // 1 rings: how often it has been woken
  i64,             // 2 is_asleep
  i64,             // 3 running: a chunk, or zero
  i64,             // 4 failure
  i64,             // 5 number
  ptr,             // 6 pool
  ptr,             // 7 thread
  array<8 x i64>,  // 8 mutex
  array<16 x i64>  // 9 condition, and a gap before the next seat
)>

!pool = !llvm.struct<(
  i64,             // 0 limit: the most seats
  i64,             // 1 filled: the seats that have a thread
  i64,             // 2 process
  i64,             // 3 is_closing
  ptr,             // 4 job
  i64,             // 5 seats: of the job
  i64,             // 6 chunks: of the job
  i64,             // 7 grain
  i64,             // 8 first_failure: the chunk in the high half and its seat in the low, or all ones
  array<15 x i64>,
  i64,             // 10 unfinished chunks
  array<15 x i64>,
  array<0 x !seat> // 12
)>

func.func private @ksc.pool.get(%word: !llvm.ptr) -> i64 {
  %value = llvm.load %word atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  return %value : i64
}

func.func private @ksc.pool.set(%word: !llvm.ptr, %value: i64) {
  llvm.store %value, %word atomic seq_cst {alignment = 8} : i64, !llvm.ptr
  return
}

func.func private @ksc.pool.seat(%pool: !llvm.ptr, %number: i64) -> !llvm.ptr {
  %seat = llvm.getelementptr %pool[0, 12, %number] : (!llvm.ptr, i64) -> !llvm.ptr, !pool
  return %seat : !llvm.ptr
}

// Returns where a part starts, when a whole is cut as evenly as can be.
func.func private @ksc.pool.cut(%whole: i64, %parts: i64, %part: i64) -> i64 {
  %each = arith.divui %whole, %parts : i64
  %spare = arith.remui %whole, %parts : i64
  %even = arith.muli %each, %part : i64
  %extra = arith.minui %spare, %part : i64
  %start = arith.addi %even, %extra : i64
  return %start : i64
}

// Runs a job, and returns its first failure, or zero, or -1 if it has no second thread and has run nothing.
// A pool has one caller at a time.
func.func private @ksc.pool.run(%pool: !llvm.ptr, %job: !llvm.ptr) -> i64 {
  %one = arith.constant 1 : i64
  %fields = llvm.load %job : !llvm.ptr -> !job
  %count = llvm.extractvalue %fields[3] : !job
  %width = llvm.extractvalue %fields[4] : !job
  %grain = llvm.extractvalue %fields[5] : !job
  %wanted = arith.minui %width, %count : i64
  %seats = func.call @ksc.pool.fill(%pool, %wanted) : (!llvm.ptr, i64) -> i64
  %is_shared = arith.cmpi ugt, %seats, %one : i64
  %outcome = scf.if %is_shared -> i64 {
    %job_field = llvm.getelementptr %pool[0, 4] : (!llvm.ptr) -> !llvm.ptr, !pool
    llvm.store %job, %job_field : !llvm.ptr, !llvm.ptr
    func.call @ksc.pool.deal(%pool, %seats, %count, %width, %grain) : (!llvm.ptr, i64, i64, i64, i64) -> ()
    %caller = llvm.getelementptr %pool[0, 12, 0] : (!llvm.ptr) -> !llvm.ptr, !pool
    func.call @ksc.pool.take_part(%caller) : (!llvm.ptr) -> ()
    %failure = func.call @ksc.pool.finish(%pool, %caller) : (!llvm.ptr, !llvm.ptr) -> i64
    scf.yield %failure : i64
  } else {
    %declined = arith.constant -1 : i64
    scf.yield %declined : i64
  }
  return %outcome : i64
}

func.func private @ksc.pool.deal(%pool: !llvm.ptr, %seats: i64, %count: i64, %width: i64, %asked_grain: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %half = arith.constant 32 : i64
  %none = arith.constant -1 : i64

  // The grain gives way if some seat would have nothing.
  %for_each = arith.divui %count, %seats : i64
  %grain = scf.while (%tried = %asked_grain) : (i64) -> i64 {
    %is_coarse = arith.cmpi ugt, %tried, %for_each : i64
    scf.condition(%is_coarse) %tried : i64
  } do {
  ^bb0(%tried: i64):
    %finer = arith.shrui %tried, %one : i64
    scf.yield %finer : i64
  }
  %grains = arith.ceildivui %count, %grain : i64

  // A seat has as many chunks as leave each worth taking, up to a number that evens out the end well enough.
  %most = arith.constant 32 : i64
  %worth = arith.divui %width, %seats : i64
  %each = arith.minui %worth, %most : i64
  %even = arith.muli %each, %seats : i64
  %chunks = arith.minui %even, %grains : i64

  %seats_field = llvm.getelementptr %pool[0, 5] : (!llvm.ptr) -> !llvm.ptr, !pool
  %chunks_field = llvm.getelementptr %pool[0, 6] : (!llvm.ptr) -> !llvm.ptr, !pool
  %grain_field = llvm.getelementptr %pool[0, 7] : (!llvm.ptr) -> !llvm.ptr, !pool
  %first_failure = llvm.getelementptr %pool[0, 8] : (!llvm.ptr) -> !llvm.ptr, !pool
  %unfinished = llvm.getelementptr %pool[0, 10] : (!llvm.ptr) -> !llvm.ptr, !pool
  llvm.store %chunks, %chunks_field : i64, !llvm.ptr
  llvm.store %grain, %grain_field : i64, !llvm.ptr
  func.call @ksc.pool.set(%seats_field, %seats) : (!llvm.ptr, i64) -> ()
  func.call @ksc.pool.set(%first_failure, %none) : (!llvm.ptr, i64) -> ()
  func.call @ksc.pool.set(%unfinished, %chunks) : (!llvm.ptr, i64) -> ()
  %last = scf.for %number = %zero to %seats step %one iter_args(%start = %zero) -> i64 : i64 {
    %following = arith.addi %number, %one : i64
    %end = func.call @ksc.pool.cut(%chunks, %seats, %following) : (i64, i64, i64) -> i64
    %high = arith.shli %end, %half : i64
    %both = arith.ori %high, %start : i64
    %seat = func.call @ksc.pool.seat(%pool, %number) : (!llvm.ptr, i64) -> !llvm.ptr
    func.call @ksc.pool.set(%seat, %both) : (!llvm.ptr, i64) -> ()
    scf.yield %end : i64
  }
  return
}

// Wakes two more seats, so that the news spreads as a tree, and runs chunks until none is left.
func.func private @ksc.pool.take_part(%seat: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %number_field = llvm.getelementptr %seat[0, 5] : (!llvm.ptr) -> !llvm.ptr, !seat
  %pool_field = llvm.getelementptr %seat[0, 6] : (!llvm.ptr) -> !llvm.ptr, !seat
  %number = llvm.load %number_field : !llvm.ptr -> i64
  %pool = llvm.load %pool_field : !llvm.ptr -> !llvm.ptr
  %seats_field = llvm.getelementptr %pool[0, 5] : (!llvm.ptr) -> !llvm.ptr, !pool
  %seats = func.call @ksc.pool.get(%seats_field) : (!llvm.ptr) -> i64

  %twice = arith.muli %number, %two : i64
  %first = arith.addi %twice, %one : i64
  %after = arith.addi %first, %two : i64
  %end = arith.minui %after, %seats : i64
  scf.for %other = %first to %end step %one : i64 {
    %woken = func.call @ksc.pool.seat(%pool, %other) : (!llvm.ptr, i64) -> !llvm.ptr
    func.call @ksc.pool.ring(%woken) : (!llvm.ptr) -> ()
  }

  func.call @ksc.pool.drain(%pool, %number, %seat) : (!llvm.ptr, i64, !llvm.ptr) -> ()
  scf.for %other = %zero to %seats step %one : i64 {
    %owner = func.call @ksc.pool.seat(%pool, %other) : (!llvm.ptr, i64) -> !llvm.ptr
    func.call @ksc.pool.drain(%pool, %number, %owner) : (!llvm.ptr, i64, !llvm.ptr) -> ()
  }
  return
}

// Runs, as the seat of some number, the chunks that were dealt to an owner.
func.func private @ksc.pool.drain(%pool: !llvm.ptr, %number: i64, %owner: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %half = arith.constant 32 : i64
  %low_half = arith.constant 0xffffffff : i64
  %none = arith.constant -1 : i64
  %first_failure = llvm.getelementptr %pool[0, 8] : (!llvm.ptr) -> !llvm.ptr, !pool
  %unfinished = llvm.getelementptr %pool[0, 10] : (!llvm.ptr) -> !llvm.ptr, !pool
  %is_caller = arith.cmpi eq, %number, %zero : i64
  cf.br ^ask
^ask:
  %failure = func.call @ksc.pool.get(%first_failure) : (!llvm.ptr) -> i64
  %is_sound = arith.cmpi eq, %failure, %none : i64
  %may_take = arith.ori %is_sound, %is_caller : i1
  cf.cond_br %may_take, ^take, ^done
^take:
  %both = llvm.atomicrmw add %owner, %one seq_cst : !llvm.ptr, i64
  %chunk = arith.andi %both, %low_half : i64
  %end = arith.shrui %both, %half : i64
  %is_taken = arith.cmpi ult, %chunk, %end : i64
  cf.cond_br %is_taken, ^run, ^done
^run:
  func.call @ksc.pool.attempt(%pool, %number, %chunk) : (!llvm.ptr, i64, i64) -> ()
  %were_left = llvm.atomicrmw sub %unfinished, %one seq_cst : !llvm.ptr, i64
  %was_last = arith.cmpi eq, %were_left, %one : i64
  cf.cond_br %was_last, ^tell, ^ask
^tell:
  %caller = llvm.getelementptr %pool[0, 12, 0] : (!llvm.ptr) -> !llvm.ptr, !pool
  func.call @ksc.pool.ring(%caller) : (!llvm.ptr) -> ()
  cf.br ^done
^done:
  return
}

// A seat says what it runs and then looks for a failure, and a failure is announced and
// then looks at the seats. So a later chunk is either skipped or halted.
func.func private @ksc.pool.attempt(%pool: !llvm.ptr, %number: i64, %chunk: i64) {
  %zero = arith.constant 0 : i64
  %half = arith.constant 32 : i64
  %seat = func.call @ksc.pool.seat(%pool, %number) : (!llvm.ptr, i64) -> !llvm.ptr
  %running = llvm.getelementptr %seat[0, 3] : (!llvm.ptr) -> !llvm.ptr, !seat
  %first_failure = llvm.getelementptr %pool[0, 8] : (!llvm.ptr) -> !llvm.ptr, !pool
  %high = arith.shli %chunk, %half : i64
  %place = arith.ori %high, %number : i64
  func.call @ksc.pool.set(%running, %chunk) : (!llvm.ptr, i64) -> ()
  %earliest = func.call @ksc.pool.get(%first_failure) : (!llvm.ptr) -> i64
  %matters = arith.cmpi ult, %place, %earliest : i64
  scf.if %matters {
    %failure = func.call @ksc.pool.perform(%pool, %number, %chunk) : (!llvm.ptr, i64, i64) -> i64
    %has_failed = arith.cmpi ne, %failure, %zero : i64
    scf.if %has_failed {
      %failure_field = llvm.getelementptr %seat[0, 4] : (!llvm.ptr) -> !llvm.ptr, !seat
      llvm.store %failure, %failure_field : i64, !llvm.ptr
      %0 = llvm.atomicrmw umin %first_failure, %place seq_cst : !llvm.ptr, i64
      func.call @ksc.pool.halt_after(%pool, %chunk) : (!llvm.ptr, i64) -> ()
    }
  }
  func.call @ksc.pool.set(%running, %zero) : (!llvm.ptr, i64) -> ()
  return
}

func.func private @ksc.pool.job(%pool: !llvm.ptr) -> !llvm.ptr {
  %job_field = llvm.getelementptr %pool[0, 4] : (!llvm.ptr) -> !llvm.ptr, !pool
  %job = llvm.load %job_field : !llvm.ptr -> !llvm.ptr
  return %job : !llvm.ptr
}

func.func private @ksc.pool.perform(%pool: !llvm.ptr, %number: i64, %chunk: i64) -> i64 {
  %one = arith.constant 1 : i64
  %job = func.call @ksc.pool.job(%pool) : (!llvm.ptr) -> !llvm.ptr
  %fields = llvm.load %job : !llvm.ptr -> !job
  %task = llvm.extractvalue %fields[0] : !job
  %closure = llvm.extractvalue %fields[2] : !job
  %count = llvm.extractvalue %fields[3] : !job
  %chunks_field = llvm.getelementptr %pool[0, 6] : (!llvm.ptr) -> !llvm.ptr, !pool
  %grain_field = llvm.getelementptr %pool[0, 7] : (!llvm.ptr) -> !llvm.ptr, !pool
  %chunks = llvm.load %chunks_field : !llvm.ptr -> i64
  %grain = llvm.load %grain_field : !llvm.ptr -> i64

  %grains = arith.ceildivui %count, %grain : i64
  %next = arith.addi %chunk, %one : i64
  %first_grain = func.call @ksc.pool.cut(%grains, %chunks, %chunk) : (i64, i64, i64) -> i64
  %next_grain = func.call @ksc.pool.cut(%grains, %chunks, %next) : (i64, i64, i64) -> i64
  %start = arith.muli %first_grain, %grain : i64
  %next_start = arith.muli %next_grain, %grain : i64
  %end = arith.minui %next_start, %count : i64
  %failure = llvm.call %task(%closure, %start, %end, %number) : !llvm.ptr, (!llvm.ptr, i64, i64, i64) -> i64
  return %failure : i64
}

func.func private @ksc.pool.halt_after(%pool: !llvm.ptr, %chunk: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %job = func.call @ksc.pool.job(%pool) : (!llvm.ptr) -> !llvm.ptr
  %fields = llvm.load %job : !llvm.ptr -> !job
  %halt = llvm.extractvalue %fields[1] : !job
  %closure = llvm.extractvalue %fields[2] : !job
  %can_halt = llvm.icmp "ne" %halt, %null : !llvm.ptr
  %filled_field = llvm.getelementptr %pool[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pool
  %filled = llvm.load %filled_field : !llvm.ptr -> i64 // A worker that is late for one job may join the next, though that has no seat for it.
  scf.for %number = %zero to %filled step %one : i64 {
    %running = llvm.getelementptr %pool[0, 12, %number, 3] : (!llvm.ptr, i64) -> !llvm.ptr, !pool
    %other = func.call @ksc.pool.get(%running) : (!llvm.ptr) -> i64
    %is_later = arith.cmpi ugt, %other, %chunk : i64
    %halts = arith.andi %is_later, %can_halt : i1
    scf.if %halts {
      llvm.call %halt(%closure, %number) : !llvm.ptr, (!llvm.ptr, i64) -> ()
    }
  }
  return
}

// Waits for the chunks that others are running, and returns the first failure.
func.func private @ksc.pool.finish(%pool: !llvm.ptr, %caller: !llvm.ptr) -> i64 {
  %zero = arith.constant 0 : i64
  %none = arith.constant -1 : i64
  %rings_field = llvm.getelementptr %caller[0, 1] : (!llvm.ptr) -> !llvm.ptr, !seat
  %unfinished = llvm.getelementptr %pool[0, 10] : (!llvm.ptr) -> !llvm.ptr, !pool
  %last = scf.while : () -> i64 {
    %rings = func.call @ksc.pool.get(%rings_field) : (!llvm.ptr) -> i64
    %left = func.call @ksc.pool.get(%unfinished) : (!llvm.ptr) -> i64
    %waits = arith.cmpi ne, %left, %zero : i64
    scf.condition(%waits) %rings : i64
  } do {
  ^bb0(%rings: i64):
    func.call @ksc.pool.await(%caller, %rings) : (!llvm.ptr, i64) -> ()
    scf.yield
  }
  %first_failure = llvm.getelementptr %pool[0, 8] : (!llvm.ptr) -> !llvm.ptr, !pool
  %place = func.call @ksc.pool.get(%first_failure) : (!llvm.ptr) -> i64
  %is_sound = arith.cmpi eq, %place, %none : i64
  %outcome = scf.if %is_sound -> i64 {
    scf.yield %zero : i64
  } else {
    %low_half = arith.constant 0xffffffff : i64
    %number = arith.andi %place, %low_half : i64
    %failure_field = llvm.getelementptr %pool[0, 12, %number, 4] : (!llvm.ptr, i64) -> !llvm.ptr, !pool
    %failure = llvm.load %failure_field : !llvm.ptr -> i64
    scf.yield %failure : i64
  }
  return %outcome : i64
}
