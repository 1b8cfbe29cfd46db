// How threads start, sleep and wake. The room left for C's structs is enough in glibc, musl and macOS.

llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.func @strtol(!llvm.ptr, !llvm.ptr, i32) -> i64
llvm.func @getpid() -> i32
llvm.func @sched_yield() -> i32
llvm.func @sigaltstack(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @sigfillset(!llvm.ptr) -> i32
llvm.func @sigdelset(!llvm.ptr, i32) -> i32
llvm.func @pthread_sigmask(i32, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_attr_init(!llvm.ptr) -> i32
llvm.func @pthread_attr_setstacksize(!llvm.ptr, i64) -> i32
llvm.func @pthread_attr_destroy(!llvm.ptr) -> i32
llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_mutex_init(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_mutex_lock(!llvm.ptr) -> i32
llvm.func @pthread_mutex_unlock(!llvm.ptr) -> i32
llvm.func @pthread_cond_init(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_wait(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_signal(!llvm.ptr) -> i32
llvm.func @free(!llvm.ptr)
llvm.func @pthread_join(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_mutex_destroy(!llvm.ptr) -> i32
llvm.func @pthread_cond_destroy(!llvm.ptr) -> i32

// Returns a pool that has no workers yet, or null if there is no memory. The setting is KSC_THREADS, or null.
func.func private @ksc.pool.open(%setting: !llvm.ptr) -> !llvm.ptr {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %is_set = llvm.icmp "ne" %setting, %null : !llvm.ptr
  %asked = scf.if %is_set -> i64 {
    %decimal = arith.constant 10 : i32
    %number = llvm.call @strtol(%setting, %null, %decimal) : (!llvm.ptr, !llvm.ptr, i32) -> i64
    scf.yield %number : i64
  } else {
    scf.yield %zero : i64
  }
  %is_valid = arith.cmpi sgt, %asked, %zero : i64
  %processors = func.call @ksc.pool.processors() : () -> i64
  %wanted = arith.select %is_valid, %asked, %processors : i64
  %most = arith.constant 256 : i64
  %bounded = arith.minsi %wanted, %most : i64
  %limit = arith.maxsi %bounded, %one : i64

  %end = func.call @ksc.pool.seat(%null, %limit) : (!llvm.ptr, i64) -> !llvm.ptr
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  %pool = llvm.call @calloc(%one, %size) : (i64, i64) -> !llvm.ptr
  %is_made = llvm.icmp "ne" %pool, %null : !llvm.ptr
  scf.if %is_made {
    %filled_field = llvm.getelementptr %pool[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pool
    %process_field = llvm.getelementptr %pool[0, 2] : (!llvm.ptr) -> !llvm.ptr, !pool
    %process = llvm.call @getpid() : () -> i32
    llvm.store %limit, %pool : i64, !llvm.ptr
    llvm.store %one, %filled_field : i64, !llvm.ptr
    llvm.store %process, %process_field : i32, !llvm.ptr
    %caller = func.call @ksc.pool.furnish(%pool, %zero) : (!llvm.ptr, i64) -> !llvm.ptr
  }
  return %pool : !llvm.ptr
}

// Returns once every worker has ended.
func.func private @ksc.pool.close(%pool: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %filled_field = llvm.getelementptr %pool[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pool
  %is_closing = llvm.getelementptr %pool[0, 3] : (!llvm.ptr) -> !llvm.ptr, !pool
  %filled = llvm.load %filled_field : !llvm.ptr -> i64
  func.call @ksc.pool.set(%is_closing, %one) : (!llvm.ptr, i64) -> ()
  scf.for %number = %one to %filled step %one : i64 {
    %seat = func.call @ksc.pool.seat(%pool, %number) : (!llvm.ptr, i64) -> !llvm.ptr
    func.call @ksc.pool.ring(%seat) : (!llvm.ptr) -> ()
    %thread_field = llvm.getelementptr %seat[0, 7] : (!llvm.ptr) -> !llvm.ptr, !seat
    %thread = llvm.load %thread_field : !llvm.ptr -> !llvm.ptr
    %0 = llvm.call @pthread_join(%thread, %null) : (!llvm.ptr, !llvm.ptr) -> i32
  }
  scf.for %number = %zero to %filled step %one : i64 {
    %mutex = llvm.getelementptr %pool[0, 12, %number, 8] : (!llvm.ptr, i64) -> !llvm.ptr, !pool
    %condition = llvm.getelementptr %pool[0, 12, %number, 9] : (!llvm.ptr, i64) -> !llvm.ptr, !pool
    %0 = llvm.call @pthread_mutex_destroy(%mutex) : (!llvm.ptr) -> i32
    %1 = llvm.call @pthread_cond_destroy(%condition) : (!llvm.ptr) -> i32
  }
  llvm.call @free(%pool) : (!llvm.ptr) -> ()
  return
}

func.func private @ksc.pool.furnish(%pool: !llvm.ptr, %number: i64) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %seat = func.call @ksc.pool.seat(%pool, %number) : (!llvm.ptr, i64) -> !llvm.ptr
  %number_field = llvm.getelementptr %seat[0, 5] : (!llvm.ptr) -> !llvm.ptr, !seat
  %pool_field = llvm.getelementptr %seat[0, 6] : (!llvm.ptr) -> !llvm.ptr, !seat
  %mutex = llvm.getelementptr %seat[0, 8] : (!llvm.ptr) -> !llvm.ptr, !seat
  %condition = llvm.getelementptr %seat[0, 9] : (!llvm.ptr) -> !llvm.ptr, !seat
  llvm.store %number, %number_field : i64, !llvm.ptr
  llvm.store %pool, %pool_field : !llvm.ptr, !llvm.ptr
  %0 = llvm.call @pthread_mutex_init(%mutex, %null) : (!llvm.ptr, !llvm.ptr) -> i32
  %1 = llvm.call @pthread_cond_init(%condition, %null) : (!llvm.ptr, !llvm.ptr) -> i32
  return %seat : !llvm.ptr
}

// The child of a fork has none of the workers, and may have a mutex that one of them held. It keeps
// off their mutexes and starts no others, and so its caller ends up taking every chunk.
func.func private @ksc.pool.is_at_home(%pool: !llvm.ptr) -> i1 {
  %process_field = llvm.getelementptr %pool[0, 2] : (!llvm.ptr) -> !llvm.ptr, !pool
  %home = llvm.load %process_field : !llvm.ptr -> i32
  %process = llvm.call @getpid() : () -> i32
  %is_same = arith.cmpi eq, %process, %home : i32
  return %is_same : i1
}

// Starts workers until some number of seats are filled, and returns how many of those are. If one cannot be started, no more are tried.
func.func private @ksc.pool.fill(%pool: !llvm.ptr, %wanted: i64) -> i64 {
  %one = arith.constant 1 : i64
  %filled_field = llvm.getelementptr %pool[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pool
  cf.br ^count
^count:
  %limit = llvm.load %pool : !llvm.ptr -> i64
  %filled = llvm.load %filled_field : !llvm.ptr -> i64
  %seats = arith.minui %wanted, %limit : i64
  %is_enough = arith.cmpi uge, %filled, %seats : i64
  cf.cond_br %is_enough, ^done, ^look
^look:
  %is_at_home = func.call @ksc.pool.is_at_home(%pool) : (!llvm.ptr) -> i1
  cf.cond_br %is_at_home, ^hire, ^give_up
^hire:
  %seat = func.call @ksc.pool.furnish(%pool, %filled) : (!llvm.ptr, i64) -> !llvm.ptr
  %is_started = func.call @ksc.pool.start(%seat) : (!llvm.ptr) -> i1
  cf.cond_br %is_started, ^hired, ^give_up
^hired:
  %more = arith.addi %filled, %one : i64
  llvm.store %more, %filled_field : i64, !llvm.ptr
  cf.br ^count
^give_up:
  llvm.store %filled, %pool : i64, !llvm.ptr
  cf.br ^count
^done:
  return %seats : i64
}

// A worker has as much stack as the main thread, and is sent no signals but those of its own faults.
func.func private @ksc.pool.start(%seat: !llvm.ptr) -> i1 {
  %words = arith.constant 16 : i64
  %attributes = llvm.alloca %words x i64 : (i64) -> !llvm.ptr
  %blocked = llvm.alloca %words x i64 : (i64) -> !llvm.ptr
  %before = llvm.alloca %words x i64 : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %stack_size = arith.constant 0x4000000 : i64
  %0 = llvm.call @pthread_attr_init(%attributes) : (!llvm.ptr) -> i32
  %1 = llvm.call @pthread_attr_setstacksize(%attributes, %stack_size) : (!llvm.ptr, i64) -> i32

  %SIGILL = arith.constant 4 : i32
  %SIGTRAP = arith.constant 5 : i32
  %SIGABRT = arith.constant 6 : i32
  %SIGFPE = arith.constant 8 : i32
  %SIGSEGV = arith.constant 11 : i32
  %SIGBUS, %SIG_SETMASK = func.call @ksc.pool.signal_numbers() : () -> (i32, i32)
  %2 = llvm.call @sigfillset(%blocked) : (!llvm.ptr) -> i32
  %3 = llvm.call @sigdelset(%blocked, %SIGILL) : (!llvm.ptr, i32) -> i32
  %4 = llvm.call @sigdelset(%blocked, %SIGTRAP) : (!llvm.ptr, i32) -> i32
  %5 = llvm.call @sigdelset(%blocked, %SIGABRT) : (!llvm.ptr, i32) -> i32
  %6 = llvm.call @sigdelset(%blocked, %SIGFPE) : (!llvm.ptr, i32) -> i32
  %7 = llvm.call @sigdelset(%blocked, %SIGSEGV) : (!llvm.ptr, i32) -> i32
  %8 = llvm.call @sigdelset(%blocked, %SIGBUS) : (!llvm.ptr, i32) -> i32

  %thread = llvm.getelementptr %seat[0, 7] : (!llvm.ptr) -> !llvm.ptr, !seat
  %work = llvm.mlir.addressof @ksc.pool.work : !llvm.ptr
  %9 = llvm.call @pthread_sigmask(%SIG_SETMASK, %blocked, %before) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  %error = llvm.call @pthread_create(%thread, %attributes, %work, %seat) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %10 = llvm.call @pthread_sigmask(%SIG_SETMASK, %before, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  %11 = llvm.call @pthread_attr_destroy(%attributes) : (!llvm.ptr) -> i32
  %no_error = arith.constant 0 : i32
  %is_started = arith.cmpi eq, %error, %no_error : i32
  return %is_started : i1
}

llvm.func private @ksc.pool.work(%seat: !llvm.ptr) -> !llvm.ptr {
  %zero = arith.constant 0 : i64
  %rings_field = llvm.getelementptr %seat[0, 1] : (!llvm.ptr) -> !llvm.ptr, !seat
  %pool_field = llvm.getelementptr %seat[0, 6] : (!llvm.ptr) -> !llvm.ptr, !seat
  %pool = llvm.load %pool_field : !llvm.ptr -> !llvm.ptr
  %closing_field = llvm.getelementptr %pool[0, 3] : (!llvm.ptr) -> !llvm.ptr, !pool

  // A handler needs a spare stack, if it is to report that this one has overflowed.
  %one = arith.constant 1 : i64
  %spare_size = arith.constant 131072 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %spare_stack = llvm.alloca %spare_size x i8 : (i64) -> !llvm.ptr
  %description = llvm.alloca %one x !llvm.array<3 x i64> : (i64) -> !llvm.ptr
  func.call @ksc.pool.describe_stack(%description, %spare_stack, %spare_size) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %0 = llvm.call @sigaltstack(%description, %null) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.br ^rest(%zero : i64)
^rest(%heard: i64):
  func.call @ksc.pool.await(%seat, %heard) : (!llvm.ptr, i64) -> ()
  %rings = func.call @ksc.pool.get(%rings_field) : (!llvm.ptr) -> i64
  %closing = func.call @ksc.pool.get(%closing_field) : (!llvm.ptr) -> i64
  %is_open = arith.cmpi eq, %closing, %zero : i64
  llvm.cond_br %is_open, ^help, ^leave
^help:
  func.call @ksc.pool.take_part(%seat) : (!llvm.ptr) -> ()
  llvm.br ^rest(%rings : i64)
^leave:
  llvm.return %seat : !llvm.ptr
}

// Returns once a seat has been rung more often than it has heard. Loops tend to come in quick succession, so it looks for a
// fraction of a millisecond before it sleeps. A worker yields now and then, as it may be on the caller's core. The caller
// does not: on a busy machine it would be kept waiting for far longer than a chunk takes.
func.func private @ksc.pool.await(%seat: !llvm.ptr, %heard: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %most_looks = arith.constant 0x30000 : i64
  %between_yields = arith.constant 0xfff : i64
  %rings_field = llvm.getelementptr %seat[0, 1] : (!llvm.ptr) -> !llvm.ptr, !seat
  cf.br ^look(%most_looks : i64)
^look(%looks: i64):
  %rings = llvm.load %rings_field atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %is_rung = arith.cmpi ne, %rings, %heard : i64
  cf.cond_br %is_rung, ^done, ^count
^count:
  %left = arith.subi %looks, %one : i64
  %until_yield = arith.andi %left, %between_yields : i64
  %yields = arith.cmpi eq, %until_yield, %zero : i64
  cf.cond_br %yields, ^yield, ^look(%left : i64)
^yield:
  %number_field = llvm.getelementptr %seat[0, 5] : (!llvm.ptr) -> !llvm.ptr, !seat
  %number = llvm.load %number_field : !llvm.ptr -> i64
  %is_worker = arith.cmpi ne, %number, %zero : i64
  scf.if %is_worker {
    %0 = llvm.call @sched_yield() : () -> i32
  }
  %is_patient = arith.cmpi ne, %left, %zero : i64
  cf.cond_br %is_patient, ^look(%left : i64), ^sleep
^sleep:
  func.call @ksc.pool.sleep(%seat, %heard) : (!llvm.ptr, i64) -> ()
  cf.br ^done
^done:
  return
}

func.func private @ksc.pool.sleep(%seat: !llvm.ptr, %heard: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %rings_field = llvm.getelementptr %seat[0, 1] : (!llvm.ptr) -> !llvm.ptr, !seat
  %is_asleep = llvm.getelementptr %seat[0, 2] : (!llvm.ptr) -> !llvm.ptr, !seat
  %mutex = llvm.getelementptr %seat[0, 8] : (!llvm.ptr) -> !llvm.ptr, !seat
  %condition = llvm.getelementptr %seat[0, 9] : (!llvm.ptr) -> !llvm.ptr, !seat
  %0 = llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
  func.call @ksc.pool.set(%is_asleep, %one) : (!llvm.ptr, i64) -> ()
  scf.while : () -> () {
    %rings = func.call @ksc.pool.get(%rings_field) : (!llvm.ptr) -> i64
    %is_quiet = arith.cmpi eq, %rings, %heard : i64
    scf.condition(%is_quiet)
  } do {
    %1 = llvm.call @pthread_cond_wait(%condition, %mutex) : (!llvm.ptr, !llvm.ptr) -> i32
    scf.yield
  }
  func.call @ksc.pool.set(%is_asleep, %zero) : (!llvm.ptr, i64) -> ()
  %2 = llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
  return
}

// Once the mutex has been free, a seat that said it was asleep is either waiting or has seen the ring.
func.func private @ksc.pool.ring(%seat: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %rings_field = llvm.getelementptr %seat[0, 1] : (!llvm.ptr) -> !llvm.ptr, !seat
  %is_asleep = llvm.getelementptr %seat[0, 2] : (!llvm.ptr) -> !llvm.ptr, !seat
  %0 = llvm.atomicrmw add %rings_field, %one seq_cst : !llvm.ptr, i64
  %state = func.call @ksc.pool.get(%is_asleep) : (!llvm.ptr) -> i64
  %sleeps = arith.cmpi ne, %state, %zero : i64
  scf.if %sleeps {
    %pool_field = llvm.getelementptr %seat[0, 6] : (!llvm.ptr) -> !llvm.ptr, !seat
    %pool = llvm.load %pool_field : !llvm.ptr -> !llvm.ptr
    %is_at_home = func.call @ksc.pool.is_at_home(%pool) : (!llvm.ptr) -> i1
    scf.if %is_at_home {
      %mutex = llvm.getelementptr %seat[0, 8] : (!llvm.ptr) -> !llvm.ptr, !seat
      %condition = llvm.getelementptr %seat[0, 9] : (!llvm.ptr) -> !llvm.ptr, !seat
      %1 = llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
      %2 = llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
      %3 = llvm.call @pthread_cond_signal(%condition) : (!llvm.ptr) -> i32
    }
  }
  return
}
