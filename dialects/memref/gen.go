//go:build ignore

package main

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(memref.Dialect) }
