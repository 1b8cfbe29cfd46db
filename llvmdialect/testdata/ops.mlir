// Every op and type of the dialect, with each optional piece of syntax.
llvm.mlir.global internal constant @text("hi\0A\00")
llvm.mlir.global weak @scale(1.5 : f64) {alignment = 16 : i64} : f64
llvm.mlir.global private unnamed_addr constant @count(-3 : i32) {note} : i32
llvm.mlir.global internal @table() : !llvm.array<4 x struct<(i8, array<2 x ptr>, struct<packed (i8, f64)>, struct<()>)>>
llvm.mlir.global @environ() : !llvm.ptr

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @anything(...)
llvm.func @attributed(i32 {llvm.noundef}, f32) -> (i8 {llvm.signext})

llvm.func @integers(%a: i32, %b: i32) -> i32 {
  %0 = llvm.add %a, %b : i32
  %1 = llvm.sub %0, %b overflow<nsw> : i32
  %2 = llvm.mul %1, %b overflow<nsw, nuw> : i32
  %3 = llvm.sdiv exact %2, %b : i32
  %4 = llvm.udiv %3, %b : i32
  %5 = llvm.srem %4, %b : i32
  %6 = llvm.urem %5, %b : i32
  %7 = llvm.and %6, %b {note} : i32
  %8 = llvm.or disjoint %7, %b : i32
  %9 = llvm.xor %8, %b : i32
  %10 = llvm.shl %9, %b overflow<nuw> : i32
  %11 = llvm.lshr exact %10, %b : i32
  %12 = llvm.ashr %11, %b : i32
  %13 = llvm.icmp "uge" %12, %b {note} : i32
  %14 = llvm.select %13, %12, %a : i1, i32
  llvm.return %14 : i32
}

llvm.func weak_odr local_unnamed_addr tailcc @floats(%x: f64, %y: f32) {
  %0 = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f64
  %1 = llvm.fsub %x, %x {fastmathFlags = #llvm.fastmath<fast>} : f64
  %2 = llvm.fmul %x, %x : f64
  %3 = llvm.fdiv %x, %x : f64
  %4 = llvm.frem %y, %y : f32
  %5 = llvm.fneg %y : f32
  %6 = llvm.fcmp "ult" %x, %x {fastmathFlags = #llvm.fastmath<nsz>} : f64
  %7 = llvm.fcmp "_false" %x, %x : f64
  %8 = llvm.fcmp "_true" %x, %x : f64
  %9 = llvm.intr.fabs(%x) : (f64) -> f64
  %10 = llvm.intr.ceil(%x) : (f64) -> f64
  %11 = llvm.intr.floor(%x) : (f64) -> f64
  %12 = llvm.intr.trunc(%x) : (f64) -> f64
  %13 = llvm.intr.roundeven(%x) : (f64) -> f64
  %14 = llvm.intr.round(%x) : (f64) -> f64
  %15 = llvm.intr.sqrt(%y) {fastmathFlags = #llvm.fastmath<afn>} : (f32) -> f32
  %16 = llvm.intr.copysign(%x, %0) : (f64, f64) -> f64
  %17 = llvm.intr.sin(%x) : (f64) -> f64
  %18 = llvm.intr.cos(%x) : (f64) -> f64
  %19 = llvm.intr.tan(%x) : (f64) -> f64
  %20 = llvm.intr.asin(%x) : (f64) -> f64
  %21 = llvm.intr.acos(%x) : (f64) -> f64
  %22 = llvm.intr.atan(%x) : (f64) -> f64
  %23 = llvm.intr.atan2(%x, %0) : (f64, f64) -> f64
  %24 = llvm.intr.sinh(%x) : (f64) -> f64
  %25 = llvm.intr.cosh(%x) : (f64) -> f64
  %26 = llvm.intr.tanh(%x) : (f64) -> f64
  %27 = llvm.intr.exp(%x) : (f64) -> f64
  %28 = llvm.intr.exp2(%x) : (f64) -> f64
  %29 = llvm.intr.log(%x) : (f64) -> f64
  %30 = llvm.intr.log2(%x) : (f64) -> f64
  %31 = llvm.intr.log10(%x) : (f64) -> f64
  %32 = llvm.intr.pow(%x, %0) : (f64, f64) -> f64
  llvm.return
}

llvm.func @casts(%a: i32, %x: f32) {
  %0 = llvm.trunc %a overflow<nuw> : i32 to i8
  %1 = llvm.zext nneg %a : i32 to i64
  %2 = llvm.sext %a : i32 to i64
  %3 = llvm.fpext %x : f32 to f64
  %4 = llvm.fptrunc %3 : f64 to f32
  %5 = llvm.sitofp %a : i32 to f64
  %6 = llvm.uitofp nneg %a : i32 to f32
  %7 = llvm.fptosi %x : f32 to i64
  %8 = llvm.fptoui %x : f32 to i16
  %9 = llvm.inttoptr %1 : i64 to !llvm.ptr
  %10 = llvm.ptrtoint %9 : !llvm.ptr to i32
  %11 = llvm.bitcast %x : f32 to i32
  llvm.return
}

llvm.func @memory(%i: i64, %j: i32) {
  %one = llvm.mlir.constant(1 : index) : i64
  %half = llvm.mlir.constant(0.5 : f32) : f32
  %true = llvm.mlir.constant(true) : i1
  %null = llvm.mlir.zero : !llvm.ptr
  %undef = llvm.mlir.undef : i8
  %poison = llvm.mlir.poison : f64
  %p = llvm.mlir.addressof @table : !llvm.ptr
  %0 = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %1 = llvm.alloca %j x !llvm.array<3 x i8> {alignment = 16 : i64} : (i32) -> !llvm.ptr
  %2 = llvm.load %0 : !llvm.ptr -> f64
  %3 = llvm.load volatile %0 {alignment = 8 : i64} : !llvm.ptr -> !llvm.ptr
  llvm.store %2, %0 : f64, !llvm.ptr
  llvm.store volatile %null, %0 {alignment = 1 : i64} : !llvm.ptr, !llvm.ptr
  %4 = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %5 = llvm.getelementptr inbounds|nuw %p[%i, 1, %j] : (!llvm.ptr, i64, i32) -> !llvm.ptr, !llvm.struct<(i8, array<2 x ptr>)>
  %6 = llvm.getelementptr nusw %p[-2] {note} : (!llvm.ptr) -> !llvm.ptr, i16
  %7 = llvm.icmp "eq" %6, %null : !llvm.ptr
  llvm.return
}

llvm.func internal tailcc @control(%c: i1, %x: f64) -> f64 attributes {no_inline, note, sym_visibility = "private"} {
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %printf = llvm.mlir.addressof @printf : !llvm.ptr
  %0 = llvm.call @printf(%text, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  %1 = llvm.call %printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : !llvm.ptr, (!llvm.ptr) -> i32
  llvm.call notail @anything() vararg(!llvm.func<void (...)>) : () -> ()
  llvm.call %text() : !llvm.ptr, () -> ()
  %2 = llvm.call tailcc tail @control(%c, %x) {fastmathFlags = #llvm.fastmath<ninf>, no_inline} : (i1, f64) -> f64
  llvm.cond_br %c, ^again(%2 : f64), ^other
^other:
  llvm.cond_br %c, ^never, ^on
^on:
  llvm.br ^again(%x : f64)
^again(%y: f64):
  %3 = llvm.call tailcc musttail @control(%c, %y) : (i1, f64) -> f64
  llvm.return %3 : f64
^never:
  llvm.unreachable
}
