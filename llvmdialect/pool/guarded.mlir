// The pool of the JIT. It is not guarded code itself, but runs each chunk through a gate, on the stack and with the context of
// its seat. However the chunk ends, the gate returns. The engine's crew.go has the other side of these structs.

!post = !llvm.struct<(
  ptr, // 0 frame, whose first word is the limit of the stack
  ptr, // 1 the frame's integer arguments
  ptr, // 2 its result
  ptr, // 3 its stack pointer
  i64  // 4 why the code left, if it did not return
)>

!crew = !llvm.struct<(
  ptr,  // 0 pool
  !job, // 1
  ptr,  // 2 the closure of the guarded task
  i64,  // 3 outcome
  ptr,  // 4 posts: one for each seat
  ptr,  // 5 the gate that enters
  ptr,  // 6 the gate that resumes
  i64,  // 7 why code leaves when it has a loop of its own to share
  ptr   // 8 KSC_THREADS
)>


func.func @ksc.crew.open(%crew: !llvm.ptr) {
  %setting_field = llvm.getelementptr %crew[0, 8] : (!llvm.ptr) -> !llvm.ptr, !crew
  %setting = llvm.load %setting_field : !llvm.ptr -> !llvm.ptr
  %pool = func.call @ksc.pool.open(%setting) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %pool, %crew : !llvm.ptr, !llvm.ptr

  %task = llvm.mlir.addressof @ksc.crew.perform : !llvm.ptr
  %halt = llvm.mlir.addressof @ksc.crew.halt : !llvm.ptr
  %task_field = llvm.getelementptr %crew[0, 1, 0] : (!llvm.ptr) -> !llvm.ptr, !crew
  %halt_field = llvm.getelementptr %crew[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !crew
  %closure_field = llvm.getelementptr %crew[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !crew
  llvm.store %task, %task_field : !llvm.ptr, !llvm.ptr
  llvm.store %halt, %halt_field : !llvm.ptr, !llvm.ptr
  llvm.store %crew, %closure_field : !llvm.ptr, !llvm.ptr
  return
}

func.func @ksc.crew.run(%crew: !llvm.ptr) {
  %pool = llvm.load %crew : !llvm.ptr -> !llvm.ptr
  %job = llvm.getelementptr %crew[0, 1] : (!llvm.ptr) -> !llvm.ptr, !crew
  %outcome = func.call @ksc.pool.run(%pool, %job) : (!llvm.ptr, !llvm.ptr) -> i64
  %outcome_field = llvm.getelementptr %crew[0, 3] : (!llvm.ptr) -> !llvm.ptr, !crew
  llvm.store %outcome, %outcome_field : i64, !llvm.ptr
  return
}

func.func @ksc.crew.close(%crew: !llvm.ptr) {
  %pool = llvm.load %crew : !llvm.ptr -> !llvm.ptr
  func.call @ksc.pool.close(%pool) : (!llvm.ptr) -> ()
  return
}

func.func private @ksc.crew.post(%crew: !llvm.ptr, %number: i64) -> !llvm.ptr {
  %posts_field = llvm.getelementptr %crew[0, 4] : (!llvm.ptr) -> !llvm.ptr, !crew
  %posts = llvm.load %posts_field : !llvm.ptr -> !llvm.ptr
  %post = llvm.getelementptr %posts[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !post
  return %post : !llvm.ptr
}

// Returns what the task does, or if that does not return, the address of its post. A loop inside it is declined.
llvm.func private @ksc.crew.perform(%crew: !llvm.ptr, %start: i64, %end: i64, %number: i64) -> i64 {
  %returned = arith.constant 0 : i64
  %declined = arith.constant -1 : i64
  %fields = llvm.load %crew : !llvm.ptr -> !crew
  %closure = llvm.extractvalue %fields[2] : !crew
  %enter = llvm.extractvalue %fields[5] : !crew
  %resume = llvm.extractvalue %fields[6] : !crew
  %sharing = llvm.extractvalue %fields[7] : !crew
  %post = func.call @ksc.crew.post(%crew, %number) : (!llvm.ptr, i64) -> !llvm.ptr
  %places = llvm.load %post : !llvm.ptr -> !post
  %first = llvm.extractvalue %places[1] : !post
  %result = llvm.extractvalue %places[2] : !post
  %stack_pointer = llvm.extractvalue %places[3] : !post
  %second = llvm.getelementptr %first[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %third = llvm.getelementptr %first[2] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %closure, %first : !llvm.ptr, !llvm.ptr
  llvm.store %start, %second : i64, !llvm.ptr
  llvm.store %end, %third : i64, !llvm.ptr
  %top = llvm.load %stack_pointer : !llvm.ptr -> i64
  llvm.br ^go(%enter : !llvm.ptr)
^go(%gate: !llvm.ptr):
  %status = llvm.call %gate(%post) : !llvm.ptr, (!llvm.ptr) -> i32
  %why = arith.extui %status : i32 to i64
  %is_nested = arith.cmpi eq, %why, %sharing : i64
  llvm.cond_br %is_nested, ^decline, ^ended
^decline:
  llvm.store %declined, %result : i64, !llvm.ptr
  llvm.br ^go(%resume : !llvm.ptr)
^ended:
  %has_returned = arith.cmpi eq, %why, %returned : i64
  llvm.cond_br %has_returned, ^return, ^fail
^return:
  llvm.store %top, %stack_pointer : i64, !llvm.ptr
  %outcome = llvm.load %result : !llvm.ptr -> i64
  llvm.return %outcome : i64
^fail:
  %why_field = llvm.getelementptr %post[0, 4] : (!llvm.ptr) -> !llvm.ptr, !post
  llvm.store %why, %why_field : i64, !llvm.ptr
  %address = llvm.ptrtoint %post : !llvm.ptr to i64
  llvm.return %address : i64
}

llvm.func private @ksc.crew.halt(%crew: !llvm.ptr, %number: i64) {
  %stop = arith.constant -1 : i64
  %post = func.call @ksc.crew.post(%crew, %number) : (!llvm.ptr, i64) -> !llvm.ptr
  %limit = llvm.load %post : !llvm.ptr -> !llvm.ptr
  func.call @ksc.pool.set(%limit, %stop) : (!llvm.ptr, i64) -> ()
  llvm.return
}
