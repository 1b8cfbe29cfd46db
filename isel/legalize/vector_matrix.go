package legalize

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// addMatrices serves LLVM's matrices, which are vectors with one column after another.
func (t *ruleTable) addMatrices() {
	t.add(always, (*legalizer).expandProduct, llvm.MatrixMultiplyDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		shape := llvm.MatrixTransposeOp{Op: op}
		rows, columns := int(shape.Rows()), int(shape.Columns())
		if !l.isMatrix(op, x[0].t, rows, columns) {
			return value{}
		}
		return l.shuffle(rows*columns, func(i int) int { return i%columns*rows + i/columns }, x[0])
	}, llvm.MatrixTransposeDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		load, t := llvm.MatrixLoadOp{Op: op}, resultType(op)
		if !l.isMatrix(op, t, int(load.Rows()), int(load.Columns())) {
			return value{}
		}
		columns := make([]value, load.Columns())
		for i := range columns {
			columns[i] = l.loadVector(l.vectorOf(ir.ElementOf(t), int(load.Rows())), l.column(t, x[0], x[1], i, load.IsVolatile()))
		}
		return l.chain(simd.Lanes(t), columns)
	}, llvm.MatrixLoadDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		store := llvm.MatrixStoreOp{Op: op}
		if rows := int(store.Rows()); l.isMatrix(op, x[0].t, rows, int(store.Columns())) {
			for i := range int(store.Columns()) {
				l.storeVector(l.slice(x[0], i*rows, rows), l.column(x[0].t, x[1], x[2], i, store.IsVolatile()))
			}
		}
		return value{}
	}, llvm.MatrixStoreDef)
}

func (l *legalizer) isMatrix(op *ir.Op, t ir.Type, rows, columns int) bool {
	if rows <= 0 || rows*columns != simd.Lanes(t) {
		l.refuse(op, "cannot take '%s' for %d rows and %d columns", t, rows, columns)
	}
	return l.err == nil
}

func (e *emitter) column(t ir.Type, address, stride value, i int, isVolatile bool) place {
	index := e.mul(e.resize(stride, wordBits, unsigned), e.number(ir.I64, int64(i)))
	return place{address: llvm.ElementAddress(&e.b, ir.ElementOf(t), address.only(), index.only()), volatile: ir.UnitAttrIf(isVolatile)}
}

func (l *legalizer) expandProduct(op *ir.Op, x []value) value {
	product := llvm.MatrixMultiplyOp{Op: op}
	rows, depth, count := int(product.LhsRows()), int(product.LhsColumns()), int(product.RhsColumns())
	if !l.isMatrix(op, x[0].t, rows, depth) || !l.isMatrix(op, x[1].t, depth, count) || !l.isMatrix(op, resultType(op), rows, count) {
		return value{}
	} else if x[0].elem() != x[1].elem() || x[0].isWide() || !ir.IsNumber(x[0].elem()) {
		return l.unsupported(op, x)
	}
	add, mul := llvm.AddDef, llvm.MulDef
	if ir.IsA[ir.FloatType](x[0].elem()) {
		add, mul = llvm.FAddDef, llvm.FMulDef
	}
	columns := make([]value, count)
	for k := range depth {
		left := l.slice(x[0], k*rows, rows)
		for j := range columns {
			if term := l.combine(mul, left, l.splat(l.element(x[1], j*depth+k), rows)); k == 0 {
				columns[j] = term
			} else {
				columns[j] = l.combine(add, columns[j], term)
			}
		}
	}
	return l.chain(rows*count, columns)
}
