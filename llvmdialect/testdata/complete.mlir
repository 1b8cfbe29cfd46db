#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, producer = "cc", isOptimized = false, emissionKind = Full, nameTableKind = None>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#member = #llvm.di_derived_type<tag = DW_TAG_member, name = "x", baseType = #int, offsetInBits = 18446744073709551615, dwarfAddressSpace = 0>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#pair = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, scope = #self, flags = "Virtual|Public", rank = <[DW_OP_constu(3)]>, elements = #member, #llvm.di_subrange<count = 2 : i64>>
#text = #llvm.di_string_type<tag = DW_TAG_string_type, name = "s", stringLengthExp = <[DW_OP_deref]>>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #pair, #text>
#sub = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, subprogramFlags = "Definition|Optimized", type = #signature, annotations = #llvm.di_annotation<name = "a", value = "b">>
#block = #llvm.di_lexical_block_file<scope = #llvm.di_lexical_block<scope = #sub, line = 2>, discriminator = 0>
#variable = #llvm.di_local_variable<scope = #block, name = "v", arg = 1, type = #int, flags = Private>
#shared = #llvm.di_global_variable<scope = #llvm.di_namespace<name = "n", exportSymbols = false>, file = #file, line = 0, type = #int, isDefined = true>
#domain = #llvm.alias_scope_domain<id = distinct[3]<>, description = "d">
#scope = #llvm.alias_scope<id = "s", domain = #domain>
#group = #llvm.access_group<id = distinct[4]<>>
#char = #llvm.tbaa_type_desc<id = "char", members = {<#llvm.tbaa_root<id = "C">, 0>, <#llvm.tbaa_root, 4>}>
#tag = #llvm.tbaa_tag<base_type = #char, access_type = #char, offset = 0, constant = true>
#inner = #llvm.loop_annotation<mustProgress = false>
#loop = #llvm.loop_annotation<vectorize = <width = 4 : i32, followupAll = #inner>, licm = <disable = true>, parallelAccesses = #group>
!p = !llvm.ptr
!pair = !llvm.struct<(i32, array<2 x f32>)>
!caught = !llvm.struct<(ptr, i32)>
!v = vector<4xi32>
!w = vector<4xf32>
!m = vector<4xi1>

llvm.linker_options ["-lm"]
llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>]
llvm.comdat @groups {
  llvm.comdat_selector @one largest
}
llvm.mlir.global weak_odr hidden thread_local unnamed_addr constant @dense(dense<[1, 2]> : tensor<2xi16>) comdat(@groups::@one) {section = "s", addr_space = 1 : i32, dbg_exprs = [#llvm.di_global_variable_expression<var = #shared, expr = <>>]} : !llvm.array<2 x i16>
llvm.mlir.global common @zeroed(0 : i32) : i32
llvm.mlir.global internal @computed() : !p {
  %0 = llvm.mlir.addressof @zeroed : !p
  llvm.return %0 : !p
}
llvm.mlir.alias private protected thread_local unnamed_addr @other {dso_local} : i32 {
  %0 = llvm.mlir.addressof @dense : !llvm.ptr<1>
  llvm.return %0 : !llvm.ptr<1>
}
llvm.func @resolver() -> !p {
  %0 = llvm.dso_local_equivalent @resolver : !p
  llvm.return %0 : !p
}
llvm.mlir.ifunc internal @chosen : !llvm.func<void ()>, !p @resolver
llvm.mlir.global_ctors ctors = [@resolver], priorities = [1 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@resolver], priorities = [1 : i32], data = [@zeroed]
llvm.func @types(!llvm.struct<"a b", packed (i8, struct<"a b">)>, !llvm.struct<"o", opaque>, !llvm.token, !llvm.metadata, !llvm.ppc_fp128, !llvm.target<"spirv.Image", !llvm.void, i8, 0, 1>, vector<2x!llvm.ptr<3>>)
llvm.func extern_weak hidden local_unnamed_addr fastcc @attributed(!p {llvm.byval = i64}) -> (i8 {llvm.range = #llvm.constant_range<i8, 1, 255>}) vscale_range(1, 2) comdat(@groups::@one) attributes {uwtable_kind = #llvm.uwtableKind<sync>, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>}
llvm.func @variadic(i32, ...) -> i32

llvm.func @control(%p: !p, %i: i32, %c: i1) attributes {personality = @variadic} {
  %0 = llvm.call fastcc @attributed(%p) ["a"(), "b"(%i, %c : i32, i1)] {will_return} : (!p {llvm.byval = i64}) -> (i8 {llvm.zeroext})
  %5 = llvm.mlir.zero : !p
  %6 = llvm.mlir.constant(dense<0> : tensor<1xi8>) : !llvm.array<1 x i8>
  llvm.call @chosen() : () -> ()
  %1 = llvm.call_intrinsic "llvm.abs"(%i, %c) ["a"(%p : !p)] : (i32 {llvm.noundef}, i1) -> i32
  %2 = llvm.inline_asm has_side_effects tail_call_kind = <tail> asm_dialect = intel "nop", "=r,r" %i : (i32) -> i32
  llvm.inline_asm "nop", "" : () -> ()
  llvm.intr.assume %c ["align"(%p, %i : !p, i32)] : i1
  llvm.intr.assume %c : i1
  llvm.switch %i : i32, ^a [-1: ^b(%i : i32), 7: ^c] {branch_weights = array<i32: 1, 2, 3>}
^a:
  llvm.switch %i : i32, ^c []
^b(%x: i32):
  %3 = llvm.invoke @variadic(%x, %p) to ^b(%i : i32) unwind ^pad vararg(!llvm.func<i32 (i32, ...)>) : (i32, !p) -> i32
^e:
  llvm.invoke %p() to ^a unwind ^pad ["a"(%c : i1)] : !p, () -> ()
^c:
  llvm.blocktag <id = 1>
  %4 = llvm.blockaddress <function = @control, tag = <id = 1>> : !p
  llvm.cond_br %c weights([1, 9]), ^a, ^d {loop_annotation = #loop}
^d:
  llvm.indirectbr %4 : !p, [^c, ^b(%i : i32)]
^pad:
  %7 = llvm.landingpad cleanup (catch %5 : !p) (filter %6 : !llvm.array<1 x i8>) : !caught
  llvm.resume %7 : !caught
}

llvm.func @memory(%p: !p, %i: i32, %b: i8, %c: i1, %s: !pair, %x: f32) {
  %0 = llvm.alloca inalloca %i x !pair : (i32) -> !llvm.ptr<5>
  %1 = llvm.addrspacecast %0 : !llvm.ptr<5> to !p
  %2 = llvm.load volatile %p atomic syncscope("one") acquire invariant invariant_group dereferenceable<bytes = 4, mayBeNull = true> {alignment = 8 : i64, tbaa = [#tag]} : !p -> !p
  llvm.store %i, %p atomic release {alignment = 4 : i64, alias_scopes = [#scope], access_groups = [#group]} : i32, !p
  %3 = llvm.atomicrmw volatile _and %p, %i syncscope("one") seq_cst : !p, i32
  %4 = llvm.cmpxchg weak %p, %i, %i acq_rel monotonic : !p, i32
  llvm.fence syncscope("one") release
  llvm.fence acquire
  %5 = llvm.insertvalue %x, %s[1, 0] : !pair
  %6 = llvm.extractvalue %5[1] : !pair
  %7 = llvm.freeze %6 : !llvm.array<2 x f32>
  %8 = llvm.inttoptr %i dereferenceable<bytes = 1> : i32 to !p
  %9 = llvm.mlir.constant([1 : i32, 2.0 : f32]) : !llvm.struct<(i32, f32)>
  %10 = llvm.va_arg %p : (!p) -> i32
  llvm.intr.vastart %p : !p
  llvm.intr.vacopy %p to %0 : !llvm.ptr<5>, !p
  llvm.intr.vaend %p : !p
  "llvm.intr.memcpy"(%p, %p, %i) <{isVolatile = false}> : (!p, !p, i32) -> ()
  "llvm.intr.memmove"(%p, %p, %i) <{isVolatile = true}> : (!p, !p, i32) -> ()
  "llvm.intr.memset"(%p, %b, %i) <{isVolatile = false}> : (!p, i8, i32) -> ()
  "llvm.intr.memcpy.inline"(%p, %p) <{isVolatile = false, len = 4 : i64}> : (!p, !p) -> ()
  "llvm.intr.memset.inline"(%p, %b) <{isVolatile = false, len = 4 : i64}> : (!p, i8) -> ()
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!p) -> ()
  %11 = llvm.intr.stacksave : !p
  llvm.intr.stackrestore %11 : !p
  llvm.intr.lifetime.start %p : !p
  llvm.intr.lifetime.end %p : !p
  %12 = llvm.intr.invariant.start 4, %p : !p
  llvm.intr.invariant.end %12, 4, %p : !p
  %13 = llvm.intr.launder.invariant.group %p : !p
  %14 = llvm.intr.strip.invariant.group %p : !p
  %15 = llvm.intr.ptrmask %p, %i : (!p, i32) -> !p
  %16 = "llvm.intr.threadlocal.address"(%p) : (!p) -> !p
  %17 = llvm.intr.expect %i, %i : i32
  %18 = llvm.intr.expect.with.probability %i, %i, 0.5 : i32
  %19 = llvm.intr.ssa.copy %x : f32
  %20 = "llvm.intr.is.constant"(%x) : (f32) -> i1
  llvm.intr.trap
  llvm.intr.debugtrap
  llvm.intr.ubsantrap <{failureKind = 1 : i8}>
  llvm.intr.dbg.declare #variable = %p : !p
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_convert(16, DW_ATE_signed), DW_OP_stack_value]> = %i : i32
  llvm.intr.dbg.label #llvm.di_label<scope = #sub, name = "l">
  llvm.intr.experimental.noalias.scope.decl #scope
  %21 = llvm.intr.eh.typeid.for %p : (!p) -> i32
  "llvm.intr.var.annotation"(%p, %p, %p, %i, %p) : (!p, !p, !p, i32, !p) -> ()
  %22 = "llvm.intr.ptr.annotation"(%p, %p, %p, %i, %p) : (!p, !p, !p, i32, !p) -> !p
  %23 = "llvm.intr.annotation"(%i, %p, %p, %i) : (i32, !p, !p, i32) -> i32
  %t = llvm.mlir.none : !llvm.token
  llvm.intr.coro.id %i, %p, %p, %p : (i32, !p, !p, !p) -> !llvm.token
  llvm.intr.coro.begin %t, %p : (!llvm.token, !p) -> !p
  llvm.intr.coro.size : i64
  llvm.intr.coro.align : i64
  llvm.intr.coro.save %p : (!p) -> !llvm.token
  llvm.intr.coro.suspend %t, %c : i8
  llvm.intr.coro.end %p, %c, %t : (!p, i1, !llvm.token) -> i1
  llvm.intr.coro.free %t, %p : (!llvm.token, !p) -> !p
  llvm.intr.coro.resume %p : !p
  llvm.intr.coro.promise %p, %i, %c : (!p, i32, i1) -> !p
  llvm.return
}

llvm.func @numbers(%p: !p, %i: i32, %x: f32, %v: !v, %w: !w, %m: !m, %ps: vector<4x!p>) {
  llvm.add %v, %v overflow<nsw> : !v
  llvm.fcmp "olt" %w, %w : !w
  llvm.select %m, %v, %v : !m, !v
  llvm.sitofp %v : !v to !w
  llvm.getelementptr %ps[%v] : (vector<4x!p>, !v) -> vector<4x!p>, f32
  llvm.insertelement %x, %w[%i : i32] : !w
  llvm.extractelement %w[%i : i32] : !w
  llvm.shufflevector %w, %w [0, 5, -1] : !w
  "llvm.intr.abs"(%i) <{is_int_min_poison = true}> : (i32) -> i32
  "llvm.intr.ctlz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  "llvm.intr.cttz"(%v) <{is_zero_poison = true}> : (!v) -> !v
  "llvm.intr.is.fpclass"(%x) <{bit = 3 : i32}> : (f32) -> i1
  llvm.intr.frexp(%x) : (f32) -> !llvm.struct<(f32, i32)>
  llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  llvm.intr.experimental.constrained.uitofp %i upward strict : i32 to f32
  llvm.intr.experimental.constrained.sitofp %i dynamic ignore : i32 to f32
  llvm.intr.experimental.constrained.fptrunc %x tonearest maytrap : f32 to f16
  llvm.intr.experimental.constrained.fpext %x strict : f32 to f64
  llvm.intr.masked.load %p, %m, %w {alignment = 4 : i32} : (!p, !m, !w) -> !w
  llvm.intr.masked.store %w, %p, %m {alignment = 4 : i32} : !w, !m into !p
  llvm.intr.masked.gather %ps, %m {alignment = 4 : i32} : (vector<4x!p>, !m) -> !w
  llvm.intr.masked.scatter %w, %ps, %m {alignment = 4 : i32} : !w, !m into vector<4x!p>
  "llvm.intr.masked.expandload"(%p, %m, %w) : (!p, !m, !w) -> !w
  "llvm.intr.masked.compressstore"(%w, %p, %m) : (!w, !p, !m) -> ()
  llvm.intr.get.active.lane.mask %i, %i : i32, i32 to !m
  llvm.intr.matrix.column.major.load %p, <stride = %i> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : !w from !p stride i32
  llvm.intr.matrix.column.major.store %w, %p, <stride = %i> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : !w to !p stride i32
  llvm.intr.matrix.multiply %w, %w {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (!w, !w) -> !w
  llvm.intr.matrix.transpose %w {rows = 2 : i32, columns = 2 : i32} : !w into !w
  "llvm.intr.vscale"() : () -> i32
  llvm.intr.stepvector : !v
  llvm.intr.vector.insert %v, %v[0] : !v into !v
  llvm.intr.vector.extract %v[2] : vector<2xi32> from !v
  "llvm.intr.vector.interleave2"(%v, %v) : (!v, !v) -> vector<8xi32>
  "llvm.intr.vector.deinterleave2"(%v) : (!v) -> !llvm.struct<(vector<2xi32>, vector<2xi32>)>
  llvm.intr.ctpop(%i) : (i32) -> i32
  llvm.intr.bswap(%i) : (i32) -> i32
  llvm.intr.bitreverse(%i) : (i32) -> i32
  llvm.intr.smin(%i, %i) : (i32, i32) -> i32
  llvm.intr.smax(%i, %i) : (i32, i32) -> i32
  llvm.intr.umin(%i, %i) : (i32, i32) -> i32
  llvm.intr.umax(%i, %i) : (i32, i32) -> i32
  llvm.intr.sadd.sat(%i, %i) : (i32, i32) -> i32
  llvm.intr.uadd.sat(%i, %i) : (i32, i32) -> i32
  llvm.intr.ssub.sat(%i, %i) : (i32, i32) -> i32
  llvm.intr.usub.sat(%i, %i) : (i32, i32) -> i32
  llvm.intr.sshl.sat(%i, %i) : (i32, i32) -> i32
  llvm.intr.ushl.sat(%i, %i) : (i32, i32) -> i32
  llvm.intr.scmp(%i, %i) : (i32, i32) -> i32
  llvm.intr.ucmp(%i, %i) : (i32, i32) -> i32
  llvm.intr.fshl(%v, %v, %v) : (!v, !v, !v) -> !v
  llvm.intr.fshr(%v, %v, %v) : (!v, !v, !v) -> !v
  "llvm.intr.sadd.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.uadd.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.ssub.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.usub.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.smul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.umul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.intr.rint(%w) : (!w) -> !w
  llvm.intr.nearbyint(%w) : (!w) -> !w
  llvm.intr.exp10(%w) : (!w) -> !w
  llvm.intr.minnum(%x, %x) : (f32, f32) -> f32
  llvm.intr.maxnum(%x, %x) : (f32, f32) -> f32
  llvm.intr.minimum(%x, %x) : (f32, f32) -> f32
  llvm.intr.maximum(%x, %x) : (f32, f32) -> f32
  llvm.intr.fma(%x, %x, %x) : (f32, f32, f32) -> f32
  llvm.intr.fmuladd(%x, %x, %x) : (f32, f32, f32) -> f32
  llvm.intr.powi(%x, %i) : (f32, i32) -> f32
  llvm.intr.ldexp(%x, %i) : (f32, i32) -> f32
  llvm.intr.lround(%x) : (f32) -> i64
  llvm.intr.llround(%x) : (f32) -> i64
  llvm.intr.lrint(%x) : (f32) -> i64
  llvm.intr.llrint(%x) : (f32) -> i64
  "llvm.intr.vector.reduce.add"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.mul"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.and"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.or"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.xor"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.smin"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.smax"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.umin"(%v) : (!v) -> i32
  "llvm.intr.vector.reduce.umax"(%v) : (!v) -> i32
  llvm.intr.vector.reduce.fmin(%w) : (!w) -> f32
  llvm.intr.vector.reduce.fmax(%w) : (!w) -> f32
  llvm.intr.vector.reduce.fminimum(%w) : (!w) -> f32
  llvm.intr.vector.reduce.fmaximum(%w) : (!w) -> f32
  "llvm.intr.vector.reduce.fadd"(%x, %w) : (f32, !w) -> f32
  "llvm.intr.vector.reduce.fmul"(%x, %w) : (f32, !w) -> f32
  llvm.return
}
