package peers

import (
	"math/rand/v2"
	"testing"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/examples/embed/query"
	"github.com/ksc/ksc/jit"
)

const rows = 1_000_000

type sales struct{ price, quantity, region []float64 }

type totals struct {
	count int64
	sum   float64
}

// The first filter passes an unpredictable fifth of the rows. The second passes them all, so a branch costs nothing.
var queries = []struct {
	name, filter, value string
	inGo                func(sales) totals
	asClosures          func(sales) (condition, number)
}{
	{
		"selective", "region < 2 && quantity > 10", "price * quantity",
		func(s sales) (t totals) {
			for i := range s.price {
				if s.region[i] < 2 && s.quantity[i] > 10 {
					t.count, t.sum = t.count+1, t.sum+float64(s.price[i]*s.quantity[i])
				}
			}
			return t
		},
		func(s sales) (condition, number) {
			return and(less(column(s.region), constant(2)), less(constant(10), column(s.quantity))), times(column(s.price), column(s.quantity))
		},
	},
	{
		"predictable", "region < 9 && quantity > -1", "price * quantity",
		func(s sales) (t totals) {
			for i := range s.price {
				if s.region[i] < 9 && s.quantity[i] > -1 {
					t.count, t.sum = t.count+1, t.sum+float64(s.price[i]*s.quantity[i])
				}
			}
			return t
		},
		func(s sales) (condition, number) {
			return and(less(column(s.region), constant(9)), less(constant(-1), column(s.quantity))), times(column(s.price), column(s.quantity))
		},
	},
}

type (
	number    func(row int) float64
	condition func(row int) bool
)

func column(c []float64) number    { return func(row int) float64 { return c[row] } }
func constant(x float64) number    { return func(int) float64 { return x } }
func times(x, y number) number     { return func(row int) float64 { return x(row) * y(row) } }
func less(x, y number) condition   { return func(row int) bool { return x(row) < y(row) } }
func and(x, y condition) condition { return func(row int) bool { return x(row) && y(row) } }

type exprRow struct {
	Price    float64 `expr:"price"`
	Quantity float64 `expr:"quantity"`
	Region   float64 `expr:"region"`
}

func BenchmarkQuery(b *testing.B) {
	data, random := make([]float64, 3*rows), rand.New(rand.NewPCG(1, 2))
	for i := range data {
		data[i] = float64(random.IntN([]int{100, 20, 5}[i/rows]))
	}
	s := sales{data[:rows], data[rows : 2*rows], data[2*rows:]}
	runtime, err := jit.NewRuntime(jit.Options{})
	require.NoError(b, err)
	defer runtime.Close()

	for _, q := range queries {
		want := q.inGo(s)
		measure := func(peer string, run func() totals) {
			b.Run(q.name+"/"+peer, func(b *testing.B) {
				for b.Loop() {
					require.Equal(b, want, run())
				}
			})
		}
		measure("ksc", func() (t totals) { // With its compilation.
			compiled, err := query.Compile(runtime, []string{"price", "quantity", "region"}, q.filter, q.value)
			require.NoError(b, err)
			defer compiled.Close()
			t.count, t.sum, err = compiled.Run(b.Context(), jit.ViewOf(data, 3, rows))
			require.NoError(b, err)
			return t
		})
		measure("go", func() totals { return q.inGo(s) })
		filter, value := q.asClosures(s)
		measure("closures", func() totals { return sumWhere(filter, value) })

		var machine vm.VM
		var env exprRow
		code, err := expr.Compile(q.filter+" ? "+q.value+" : nil", expr.Env(&env))
		require.NoError(b, err)
		measure("expr", func() (t totals) {
			for row := range rows {
				env.Price, env.Quantity, env.Region = s.price[row], s.quantity[row], s.region[row]
				if x, _ := machine.Run(code, &env); x != nil { // An error gives the wrong totals.
					t.count, t.sum = t.count+1, t.sum+x.(float64)
				}
			}
			return t
		})
	}
}

func sumWhere(filter condition, value number) (t totals) {
	for row := range rows {
		if filter(row) {
			t.count, t.sum = t.count+1, t.sum+value(row)
		}
	}
	return t
}
