//go:build ignore

package main

import (
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(scf.Dialect) }
