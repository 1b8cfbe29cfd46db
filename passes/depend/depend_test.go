package depend_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// A form is c + ci*i + cj*j + cn*n + cin*i*n.
type form struct{ c, ci, cj, cn, cin int }

func (f form) at(i, j, n int) int { return f.c + f.ci*i + f.cj*j + f.cn*n + f.cin*i*n }

func (f form) define(name, j string) (text string) {
	text = fmt.Sprintf("%%%s0 = arith.constant %d : index\n", name, f.c)
	for k, term := range []struct {
		factor int
		value  string
	}{{f.ci, "i"}, {f.cj, j}, {f.cn, "n"}, {f.cin, "in"}} {
		text += fmt.Sprintf("%%%[1]sf%[2]d = arith.constant %[3]d : index\n%%%[1]st%[2]d = arith.muli %%%[4]s, %%%[1]sf%[2]d : index\n"+
			"%%%[1]s%[5]d = arith.addi %%%[1]s%[2]d, %%%[1]st%[2]d : index\n", name, k, term.factor, term.value, k+1)
	}
	return text
}

// A nest is "for i = 0 to n by step, for j = from to to, a[store] = a[load]".
type nest struct {
	step                  int
	from, to, load, store form
}

func (n nest) verdict(t *testing.T) depend.Verdict {
	module, err := ir.Parse(ir.NewSource("nest.mlir", fmt.Sprintf(`func.func @f(%%a: memref<?xf32>, %%n: index) {
		%%zero = arith.constant 0 : index
		%%one = arith.constant 1 : index
		%%step = arith.constant %d : index
		scf.for %%i = %%zero to %%n step %%step {
			%%in = arith.muli %%i, %%n : index
			%s %s scf.for %%j = %%from4 to %%to4 step %%one {
				%s %s %%x = memref.load %%a[%%load4] : memref<?xf32>
				memref.store %%x, %%a[%%store4] : memref<?xf32>
			}
		}
		return
	}`, n.step, n.from.define("from", "zero"), n.to.define("to", "zero"), n.load.define("load", "j"), n.store.define("store", "j"))),
		ir.NewRegistry(arith.Dialect, fn.Dialect, memref.Dialect, scf.Dialect))
	require.NoError(t, err)
	return depend.AnalyzeLoop(scf.ForOp{Op: module.Body().First().Regions()[0].Entry().Last().Prev()})
}

// conflicts runs the nest.
func (n nest) conflicts(size int) bool {
	writer := map[int]int{}
	for _, access := range []form{n.store, n.store, n.load} {
		for i := 0; i < size; i += n.step {
			for j := n.from.at(i, 0, size); j < n.to.at(i, 0, size); j++ {
				if pass, ok := writer[access.at(i, j, size)]; ok && pass != i {
					return true
				} else if access == n.store {
					writer[access.at(i, j, size)] = i
				}
			}
		}
	}
	return false
}

func TestCommonNestsAreIndependent(t *testing.T) {
	for name, n := range map[string]nest{
		"rows of a flat table": {1, form{}, form{cn: 1}, form{cj: 1, cin: 1}, form{cj: 1, cin: 1}},
		"a shift within rows":  {1, form{c: 1}, form{c: 8}, form{c: -1, ci: 8, cj: 1}, form{ci: 8, cj: 1}},
		"tiles":                {4, form{ci: 1}, form{c: 4, ci: 1}, form{cj: 1}, form{cj: 1}},
		"odd from even":        {2, form{}, form{c: 1}, form{c: 3, ci: 1}, form{ci: 1}},
		"one half from other":  {1, form{}, form{c: 1}, form{ci: 1, cn: 1}, form{ci: 1}},
	} {
		assert.Nil(t, n.verdict(t).Obstacle, name)
	}
}

func TestNoConflictIsMissed(t *testing.T) {
	random, independent := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	for range 1500 {
		store := form{pick(0, 1, -1), pick(0, 1, 2, 4, -4), pick(0, 1, 1, -1), pick(0, 0, 1), pick(0, 0, 1, -1)}
		load := store
		*[]*int{&load.c, &load.c, &load.ci, &load.cj, &load.cn, &load.cin}[random.IntN(6)] += pick(0, 1, -1, 3)
		n := nest{pick(1, 1, 2, 4), form{c: pick(0, 1), ci: pick(0, 0, 1)}, form{c: pick(0, 1, 4, 5), ci: pick(0, 0, 1), cn: pick(0, 1)}, load, store}
		if n.verdict(t).Obstacle == nil {
			independent++
			for size := range 12 {
				require.False(t, n.conflicts(size), "%+v with n = %d", n, size)
			}
		}
	}
	assert.Greater(t, independent, 100)
}
