package query

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/ksc/ksc/jit"
)

var columns = []string{"price", "quantity"}

func newRuntime(t *testing.T) *jit.Runtime {
	runtime, err := jit.NewRuntime(jit.Options{})
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { runtime.Close() })
	return runtime
}

func TestQueries(t *testing.T) {
	runtime := newRuntime(t)
	table := jit.ViewOf([]float64{
		2.5, 10, 4, math.NaN(),
		4, 1, 3, 2,
	}, 2, 4)
	for _, c := range []struct {
		filter, value string
		count         int64
		sum           float64
	}{
		{"quantity > 2", "price * quantity", 2, 22},
		{"price >= 4 && (quantity == 1 || quantity < 0)", "-price / 4 + 1", 1, -1.5},
		{"price != price", "quantity - 0.5", 1, 1.5},
		{"1 < 0", "price", 0, 0},
	} {
		q, err := Compile(runtime, columns, c.filter, c.value)
		if err != nil {
			t.Fatal(err)
		}
		count, sum, err := q.Run(t.Context(), table)
		if err = errors.Join(err, q.Close()); err != nil || count != c.count || sum != c.sum {
			t.Errorf("%+v: got %d, %g, %v", c, count, sum, err)
		}
	}
}

func TestErrorsHaveAPlace(t *testing.T) {
	_, err := Compile(newRuntime(t), columns, "prise > 2", "1 + (price < 2)")
	for _, want := range []string{"filter:1:1: error: there is no column 'prise'; did you mean 'price'?", "value:1:5: error: expected a number"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
