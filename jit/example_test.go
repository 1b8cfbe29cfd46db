//go:build linux && (amd64 || arm64)

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

func Example() {
	module, err := jit.Compile(jit.Options{}, ksc.Text("fib.ks", "def fib(n) if n < 2 then n else fib(n-1) + fib(n-2)"))
	if err != nil {
		panic(err)
	}
	defer module.Close()
	fib, err := jit.Lookup[func(float64) float64](module, "fib")
	if err != nil {
		panic(err)
	}
	fmt.Println(fib(30))
	// Output: 832040
}

func ExampleLookup_typed() {
	module, err := jit.Compile(jit.Options{}, ksc.Text("cart.ks", `
		struct Item { name: string, price: double };
		def cheapest(items: [Item]): Item {
		  var best = items[0];
		  for item in items { if item.price < best.price then best = item };
		  best
		}`))
	if err != nil {
		panic(err)
	}
	defer module.Close()
	type Item struct {
		Name  string
		Price float64
	}
	cheapest, err := jit.Lookup[func([]Item) (Item, error)](module, "cheapest")
	if err != nil {
		panic(err)
	}
	fmt.Println(cheapest([]Item{{"tea", 3}, {"bun", 2}}))
	_, err = cheapest(nil)
	fmt.Println(errors.Is(err, jit.ErrThrown), err)
	// Output:
	// {bun 2} <nil>
	// true cart.ks:4:21: error: index 0 is out of range for length 0
	//   in cheapest at cart.ks:4:21
}

func ExampleFunc() {
	prices := []float64{2.5, 4, 10}
	options := jit.Options{Output: os.Stdout, Functions: map[string]jit.Function{
		"price": jit.Func(func(item float64) (float64, error) {
			if int(item) >= len(prices) {
				return 0, fmt.Errorf("there is no item %g", item)
			}
			return prices[int(item)], nil
		}),
	}}
	module, _ := jit.Compile(options, ksc.Text("list.ks", "extern price(item); extern printd(x); def list(n) for i = 0, i < n in printd(price(i))"))
	defer module.Close()
	list, _ := jit.Lookup[func(float64) (float64, error)](module, "list")
	_, err := list(4)
	fmt.Println(err)
	// Output:
	// 2.500000
	// 4.000000
	// 10.000000
	// there is no item 3
}

func ExampleFault() {
	module, _ := jit.Compile(jit.Options{}, ksc.Text("spin.ks", "def spin() for i = 0, 1 in 0"))
	defer module.Close()
	spin, _ := jit.Lookup[func(context.Context) (float64, error)](module, "spin")

	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_, err := spin(ctx)
	if fault, ok := errors.AsType[*jit.Fault](err); ok {
		fmt.Println(fault.File, fault.Line, errors.Is(err, context.DeadlineExceeded))
	}
	// Output: spin.ks 1 true
}

func ExampleView() {
	module, _ := jit.Compile(jit.Options{Options: ksc.Options{CheckBounds: true}}, ksc.Text("mark.mlir", `
!matrix = memref<?x?xi32, strided<[?, ?], offset: ?>>
func.func @mark(%m: !matrix, %row: index, %column: index) {
  %one = arith.constant 1 : i32
  memref.store %one, %m[%row, %column] : !matrix
  return
}`))
	defer module.Close()
	mark, _ := jit.Lookup[func(m jit.View[int32], row, column int) error](module, "mark")

	cells := make([]int32, 6)
	transposed := jit.ViewOf(cells, 2, 3).Transpose(0, 1)
	fmt.Println(mark(transposed, 2, 0), cells)
	fmt.Println(mark(transposed, 0, 2))
	// Output:
	// <nil> [0 0 1 0 0 0]
	// mark.mlir:5:3: error: assertion failed: an index is out of bounds
}

func ExampleRuntime() {
	runtime, _ := jit.NewRuntime(jit.Options{})
	defer runtime.Close()
	for factor := range int64(3) {
		program := ir.NewModule(ir.Loc{})
		b, integer := ir.NewBuilder(program.Body()), []ir.Type{ir.I64}
		fn.Define(b, "scale", integer, integer, func(args []*ir.Value) []*ir.Value {
			return []*ir.Value{arith.MulI(b, args[0], arith.IntConstant(b, ir.I64, factor))}
		})
		module, _ := runtime.Compile(program)
		scale, _ := jit.Lookup[func(int) int](module, "scale")
		fmt.Println(scale(7))
		module.Close()
	}
	// Output:
	// 0
	// 7
	// 14
}
