//go:build ignore

package main

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(arith.Dialect) }
