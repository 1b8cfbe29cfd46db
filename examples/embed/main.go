// Command embed runs a query over a million made-up sales:
//
//	embed 'region == 3 && quantity > 10' 'price * quantity'
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ksc/ksc/examples/embed/query"
	"github.com/ksc/ksc/jit"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: embed FILTER VALUE, in terms of price, quantity and region")
	}
	const rows = 1_000_000
	columns := []string{"price", "quantity", "region"}
	table, random := jit.ViewOf(make([]float64, len(columns)*rows), len(columns), rows), rand.New(rand.NewPCG(1, 2))
	for row := range rows {
		for column, bound := range []int{100, 20, 5} {
			table.Set(float64(random.IntN(bound)), column, row)
		}
	}

	runtime, err := jit.NewRuntime(jit.Options{})
	if err != nil {
		return err
	}
	defer runtime.Close()
	start := time.Now()
	q, err := query.Compile(runtime, columns, args[0], args[1])
	if err != nil {
		return err
	}
	compiled := time.Now()
	count, sum, err := q.Run(context.Background(), table)
	if err == nil {
		fmt.Printf("%d rows, sum %.2f (compiled in %v, ran in %v)\n", count, sum, compiled.Sub(start), time.Since(compiled))
	}
	return err
}
