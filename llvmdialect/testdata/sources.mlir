// Every op that has a lowering.
func.func private @external(index, f32) -> index

func.func @integers(%a: index, %b: index) -> i1 {
  %k = arith.constant 7 : index
  %0 = arith.addi %a, %k overflow<nsw> : index
  %1 = arith.subi %0, %b overflow<nuw> : index
  %2 = arith.muli %1, %b overflow<nsw, nuw> : index
  %3 = arith.divsi %2, %a : index
  %4 = arith.divui %3, %b : index
  %5 = arith.remsi %4, %b : index
  %6 = arith.remui %5, %b : index
  %7 = arith.andi %6, %b : index
  %8 = arith.ori %7, %a : index
  %9 = arith.xori %8, %b : index
  %10 = arith.shli %9, %b : index
  %11 = arith.shrsi %10, %b exact : index
  %12 = arith.shrui %11, %b : index
  %13 = arith.cmpi ult, %12, %a : index
  %14 = arith.select %13, %12, %k : index
  %15 = arith.cmpi sge, %14, %b : index
  return %15 : i1
}

func.func @casts(%a: index) -> index {
  %0 = arith.index_cast %a : index to i32
  %1 = arith.trunci %0 overflow<nuw> : i32 to i8
  %2 = arith.sitofp %1 : i8 to f32
  %3 = arith.extf %2 : f32 to f64
  %4 = arith.fptoui %3 : f64 to i16
  %5 = arith.extui %4 : i16 to i32
  %6 = arith.uitofp %5 : i32 to f64
  %7 = arith.truncf %6 : f64 to f32
  %8 = arith.fptosi %7 : f32 to i16
  %9 = arith.extsi %8 : i16 to i64
  %10 = arith.index_cast %9 : i64 to index
  %11 = arith.index_cast %8 : i16 to index
  %12 = arith.addi %10, %11 : index
  return %12 : index
}

func.func @floats(%x: f64) -> i1 {
  %k = arith.constant 2.5 : f64
  %0 = arith.addf %x, %k fastmath<reassoc> : f64
  %1 = arith.subf %0, %x fastmath<nnan,afn> : f64
  %2 = arith.mulf %1, %x fastmath<fast> : f64
  %3 = arith.divf %2, %x fastmath<ninf,arcp> : f64
  %4 = arith.remf %3, %x : f64
  %5 = arith.negf %4 : f64
  %6 = math.absf %5 : f64
  %7 = math.ceil %6 : f64
  %8 = math.sqrt %7 fastmath<contract> : f64
  %9 = math.floor %8 : f64
  %10 = math.copysign %9, %x : f64
  %11 = math.trunc %10 : f64
  %12 = math.sin %11 : f64
  %13 = math.roundeven %12 : f64
  %14 = math.cos %13 : f64
  %15 = math.round %14 : f64
  %16 = math.tan %15 : f64
  %17 = math.asin %16 : f64
  %18 = math.acos %17 : f64
  %19 = math.atan %18 : f64
  %20 = math.atan2 %19, %x : f64
  %21 = math.sinh %20 : f64
  %22 = math.cosh %21 : f64
  %23 = math.tanh %22 : f64
  %24 = math.exp %23 : f64
  %25 = math.exp2 %24 : f64
  %26 = math.log %25 : f64
  %27 = math.log2 %26 : f64
  %28 = math.log10 %27 : f64
  %29 = math.powf %28, %x : f64
  %30 = arith.cmpf ule, %29, %x fastmath<nsz> : f64
  return %30 : i1
}

func.func @control(%c: i1, %a: index) -> index {
  cf.cond_br %c, ^loop(%a : index), ^exit(%a : index)
^exit(%result: index):
  return %result : index
^loop(%i: index):
  %next = call @casts(%i) : (index) -> index
  cf.cond_br %c, ^loop(%next : index), ^last
^last:
  cf.br ^exit(%next : index)
}
