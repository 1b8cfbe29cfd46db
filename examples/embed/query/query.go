// Package query compiles a filter and a sum over columns to machine code.
package query

import (
	"context"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

// Query counts the rows that pass a filter, and adds up a value over them.
type Query struct {
	module *jit.Module
	// Run takes a table that has a row of the view for each column, so that each column is in one piece.
	Run func(ctx context.Context, table jit.View[float64]) (count int64, sum float64, err error)
}

// Compile makes a query over some named columns. The filter and the value are Go expressions.
func Compile(runtime *jit.Runtime, columns []string, filter, value string) (*Query, error) {
	program, err := build(columns, filter, value)
	if err != nil {
		return nil, err
	}
	q := new(Query)
	if q.module, err = runtime.Compile(program); err != nil {
		return nil, err
	}
	q.Run, err = jit.Lookup[func(context.Context, jit.View[float64]) (int64, float64, error)](q.module, "query")
	return q, err
}

// Close frees the query's code.
func (q *Query) Close() error { return q.module.Close() }

func build(columns []string, filter, value string) (ir.ModuleOp, error) {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	t := &translator{b: b, columns: columns}
	tableType := ir.MemRefOf(ir.F64, int64(len(columns)), ir.Dynamic)

	fn.Define(b, "query", []ir.Type{tableType}, []ir.Type{ir.I64, ir.F64}, func(args []*ir.Value) []*ir.Value {
		table, first, step := args[0], arith.IntConstant(b, ir.Index, 0), arith.IntConstant(b, ir.Index, 1)
		rows := memref.Dim(b, table, step)
		zero, one := arith.FloatConstant(b, ir.F64, 0), arith.FloatConstant(b, ir.F64, 1)
		totals := scf.ForWith(b, first, rows, step, []*ir.Value{zero, zero}, func(row *ir.Value, totals []*ir.Value) []*ir.Value {
			for column := range columns { // The optimiser drops those that are not used.
				t.cells = append(t.cells, memref.Load(b, table, arith.IntConstant(b, ir.Index, int64(column)), row))
			}
			passes := t.translate("filter", filter, ir.I1)
			// A select has no branch to mispredict.
			add := func(total, x *ir.Value) *ir.Value { return arith.AddF(b, total, arith.Select(b, passes, x, zero)) }
			return []*ir.Value{add(totals[0], one), add(totals[1], t.translate("value", value, ir.F64))}
		})
		return []*ir.Value{arith.FPToSI(b, ir.I64, totals[0]), totals[1]}
	})
	return module, t.err
}
