//go:build ignore

package main

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(ir.Builtin) }
