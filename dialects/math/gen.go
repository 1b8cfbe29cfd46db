//go:build ignore

package main

import (
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir/opgen"
)

func main() { opgen.Main(math.Dialect) }
