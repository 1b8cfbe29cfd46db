// What the lowering adds to a module that meets exceptions. It follows the Itanium C++ ABI.

ffi.func @begin_catch(!llvm.ptr) -> !llvm.ptr symbol "__cxa_begin_catch"
ffi.func @end_catch() symbol "__cxa_end_catch"
ffi.func @rethrow() symbol "__cxa_rethrow"
ffi.func @current_type() -> !llvm.ptr symbol "__cxa_current_exception_type"
ffi.func @demangle(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.ptr symbol "__cxa_demangle"
ffi.func @resume(!llvm.ptr) symbol "_Unwind_Resume"
ffi.global @std_exception : !ffi.opaque<size 16 align 8> symbol "_ZTISt9exception"

ffi.func @abort()
ffi.func @free(!llvm.ptr)
ffi.func @malloc(i64) -> !llvm.ptr
ffi.func @strcmp(!llvm.ptr, !llvm.ptr) -> i32
ffi.func @strlen(!llvm.ptr) -> i64

llvm.func @__gxx_personality_v0(...) -> i32

llvm.mlir.global private constant @ksc.ffi.nothing("\00")
llvm.mlir.global private constant @ksc.ffi.to_const_char("PKc\00")
llvm.mlir.global private constant @ksc.ffi.to_char("Pc\00")
llvm.mlir.global private constant @ksc.ffi.of_type("an exception of type \00")
llvm.mlir.global private constant @ksc.ffi.not_cpp("an exception that is not C++'s\00")

// The start of struct _Unwind_Exception. Only an unwinding that is forced has a function to stop it.
!Exception = !ffi.record<size 32 align 16 {"language": ui32 at 0, "stop": ui64 at 16}>
!TypeInfo = !ffi.record<size 16 align 8 {"name": ui64 at 8 width 63}> // On Apple's arm64 the top bit is a flag.
!Entry = !ffi.record<size 24 align 8 {"older": !llvm.ptr at 0, "object": !llvm.ptr at 8, "destructor": !llvm.ptr at 16}>

// Destroys a list of objects, which is not empty.
llvm.func linkonce_odr @ksc.ffi.destroy(%newest: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.br ^next(%newest : !llvm.ptr)
^next(%entry: !llvm.ptr):
  %object = ffi.load %entry["object"] of !Entry : !llvm.ptr -> !llvm.ptr
  %destructor = ffi.load %entry["destructor"] of !Entry : !llvm.ptr -> !llvm.ptr
  ffi.call %destructor(%object) as (!llvm.ptr) : (!llvm.ptr, !llvm.ptr) -> ()
  %older = ffi.load %entry["older"] of !Entry : !llvm.ptr -> !llvm.ptr
  %is_last = llvm.icmp "eq" %older, %null : !llvm.ptr
  llvm.cond_br %is_last, ^done, ^next(%older : !llvm.ptr)
^done:
  llvm.return
}

// Returns two strings as one, from malloc. Null would mean that nothing was thrown.
llvm.func linkonce_odr @ksc.ffi.join(%head: !llvm.ptr, %tail: !llvm.ptr) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %head_size = ffi.call @strlen(%head) : (!llvm.ptr) -> i64
  %tail_length = ffi.call @strlen(%tail) : (!llvm.ptr) -> i64
  %tail_size = llvm.add %tail_length, %one : i64
  %size = llvm.add %head_size, %tail_size : i64
  %text = ffi.call @malloc(%size) : (i64) -> !llvm.ptr
  %failed = llvm.icmp "eq" %text, %null : !llvm.ptr
  llvm.cond_br %failed, ^fail, ^copy
^copy:
  %rest = llvm.getelementptr %text[%head_size] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  "llvm.intr.memcpy"(%text, %head, %head_size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%rest, %tail, %tail_size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return %text : !llvm.ptr
^fail:
  ffi.call @abort() : () -> ()
  llvm.unreachable
}

// Names the type of the exception that is being handled.
llvm.func linkonce_odr @ksc.ffi.name_type() -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %star = llvm.mlir.constant(42 : i8) : i8
  %type = ffi.call @current_type() : () -> !llvm.ptr
  %bits = ffi.load %type["name"] of !TypeInfo : !llvm.ptr -> i64
  %marked = llvm.inttoptr %bits : i64 to !llvm.ptr
  // gcc puts a star before the name of a type that is local to its file.
  %first = llvm.load %marked : !llvm.ptr -> i8
  %is_local = llvm.icmp "eq" %first, %star : i8
  %skipped = llvm.zext %is_local : i1 to i64
  %mangled = llvm.getelementptr %marked[%skipped] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %plain = ffi.call @demangle(%mangled, %null, %null, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %failed = llvm.icmp "eq" %plain, %null : !llvm.ptr
  %name = llvm.select %failed, %mangled, %plain : i1, !llvm.ptr
  %head = llvm.mlir.addressof @ksc.ffi.of_type : !llvm.ptr
  %text = llvm.call @ksc.ffi.join(%head, %name) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  ffi.call @free(%plain) : (!llvm.ptr) -> ()
  llvm.return %text : !llvm.ptr
}

// Ends an exception that a landing pad has caught, and returns its message. To throw it again
// here lets C++ match its type, while each call site needs only a clause that catches all.
llvm.func linkonce_odr @ksc.ffi.message(%exception: !llvm.ptr) -> !llvm.ptr attributes {personality = @__gxx_personality_v0} {
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i64) : i64
  %nothing = llvm.mlir.addressof @ksc.ffi.nothing : !llvm.ptr
  %std_exception = ffi.address @std_exception : !llvm.ptr
  %stop = ffi.load %exception["stop"] of !Exception : !llvm.ptr -> i64
  %is_forced = llvm.icmp "ne" %stop, %zero : i64
  llvm.cond_br %is_forced, ^go_on, ^catch
^go_on:
  ffi.call @resume(%exception) : (!llvm.ptr) -> ()
  llvm.unreachable

^catch:
  // The language is "C++" and one more byte, from the top down.
  %language = ffi.load %exception["language"] of !Exception : !llvm.ptr -> i32
  %byte = llvm.mlir.constant(8 : i32) : i32
  %cpp = llvm.mlir.constant(0x432B2B : i32) : i32
  %letters = llvm.lshr %language, %byte : i32
  %is_cpp = llvm.icmp "eq" %letters, %cpp : i32
  %any = ffi.call @begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  llvm.cond_br %is_cpp, ^sort, ^foreign
^foreign:
  %not_cpp = llvm.mlir.addressof @ksc.ffi.not_cpp : !llvm.ptr
  %said = llvm.call @ksc.ffi.join(%nothing, %not_cpp) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.br ^end(%said : !llvm.ptr)
^sort:
  %rethrow = ffi.address @rethrow : !llvm.ptr
  llvm.invoke %rethrow() to ^never unwind ^sorted : !llvm.ptr, () -> ()
^never:
  llvm.unreachable

^sorted:
  %pad = llvm.landingpad (catch %std_exception : !llvm.ptr) (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %again = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %selector = llvm.extractvalue %pad[1] : !llvm.struct<(ptr, i32)>
  %object = ffi.call @begin_catch(%again) : (!llvm.ptr) -> !llvm.ptr
  %exception_id = llvm.intr.eh.typeid.for %std_exception : (!llvm.ptr) -> i32
  %is_exception = llvm.icmp "eq" %selector, %exception_id : i32
  llvm.cond_br %is_exception, ^ask, ^other
^ask:
  %what = ffi.virtual %object[2] : !llvm.ptr // It follows the two destructors.
  %answer = ffi.call %what(%object) as (!llvm.ptr) -> !llvm.ptr : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.br ^text(%answer : !llvm.ptr)
^other:
  // A C string is known by the name of its type, as a run time that is linked into a library may lack the type info.
  %type = ffi.call @current_type() : () -> !llvm.ptr
  %bits = ffi.load %type["name"] of !TypeInfo : !llvm.ptr -> i64
  %name = llvm.inttoptr %bits : i64 to !llvm.ptr
  %to_const_char = llvm.mlir.addressof @ksc.ffi.to_const_char : !llvm.ptr
  %to_char = llvm.mlir.addressof @ksc.ffi.to_char : !llvm.ptr
  %from_const = ffi.call @strcmp(%name, %to_const_char) : (!llvm.ptr, !llvm.ptr) -> i32
  %from_plain = ffi.call @strcmp(%name, %to_char) : (!llvm.ptr, !llvm.ptr) -> i32
  %same = llvm.mlir.constant(0 : i32) : i32
  %is_const = llvm.icmp "eq" %from_const, %same : i32
  %is_plain = llvm.icmp "eq" %from_plain, %same : i32
  %is_string = llvm.or %is_const, %is_plain : i1
  llvm.cond_br %is_string, ^string, ^unknown
^string:
  %string = llvm.load %object : !llvm.ptr -> !llvm.ptr
  llvm.br ^text(%string : !llvm.ptr)
^text(%text: !llvm.ptr):
  %is_null = llvm.icmp "eq" %text, %null : !llvm.ptr
  llvm.cond_br %is_null, ^unknown, ^copy
^copy:
  %copied = llvm.call @ksc.ffi.join(%nothing, %text) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.br ^end_inner(%copied : !llvm.ptr)
^unknown:
  %named = llvm.call @ksc.ffi.name_type() : () -> !llvm.ptr
  llvm.br ^end_inner(%named : !llvm.ptr)

^end_inner(%found: !llvm.ptr):
  ffi.call @end_catch() : () -> ()
  llvm.br ^end(%found : !llvm.ptr)
^end(%message: !llvm.ptr):
  ffi.call @end_catch() : () -> ()
  llvm.return %message : !llvm.ptr
}
